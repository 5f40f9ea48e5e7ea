#include "ifmap/contrail/finder.hpp"

#include <algorithm>

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::contrail {
namespace {

/// Roughly how many objects the API lists in the time that it takes to look up one name.
constexpr std::size_t objects_per_lookup = 200;
/// So few names are looked up without counting the objects first.
constexpr std::size_t few_names = 10;

bool survives_a_listing(const std::string& name) {
  return std::ranges::none_of(name,
                              [](char byte) { return byte == '+' || byte == '%' || (byte & 0x80) != 0; });
}

/// An API server that starts adds these to old objects, and tells only its own IF-MAP server.
bool is_written_in_silence(const db::Item& property) {
  return property.metadata.name == "access-control-list-hash" ||
         (property.metadata.name == "subnet-uuid" && property.node.type == "instance-ip");
}

/// The margin is for the clocks of two API servers.
bool is_clearly_newer(const ApiObject& one, const ApiObject& other) {
  return one.modified_at && other.modified_at &&
         *one.modified_at > *other.modified_at + std::chrono::seconds{1};
}

}  // namespace

Finder::Finder(ApiSession& api, const db::View& graph, std::span<const db::Item> items)
    : api_{&api}, graph_{&graph} {
  std::map<std::string, Names> names;
  std::map<std::string, std::set<std::string>> uuids;
  for (const db::Item& item : items) {
    names[item.node.type].insert(item.node.name);
    if (item.peer) names[item.peer->type].insert(item.peer->name);
    if (item.peer || item.metadata.name != db::id_perms) continue;
    if (const std::optional<db::Uuid> uuid = db::uuid_in(item.metadata.value.content))
      uuids[item.node.type].insert(uuid->to_string());
  }
  names.erase(config_root().type);
  for (const auto& [type, of_the_type] : names) {
    try {
      look_up(type, of_the_type, std::move(uuids[type]));
    } catch (const Doubt& doubt) {
      note_doubt(doubt.what());
    }
  }
}

void Finder::look_up(const std::string& type, const Names& names, std::set<std::string> uuids) {
  for (const std::string& name : names) {
    const std::optional<db::Node> node = graph_->find(type, name);
    if (const std::optional<db::Uuid> uuid = node ? node->uuid() : std::nullopt)
      uuids.insert(uuid->to_string());
  }
  // An object that has been deleted and made again keeps only its name, and so its items.
  Names left = names;
  read(type, std::vector(uuids.begin(), uuids.end()), left);
  if (left.size() > few_names) look_up_by_listing(type, left);
  look_up_by_name(type, std::move(left));
  look_for_back_references(type, names);
}

void Finder::read(const std::string& type, ApiSession::Uuids uuids, Names& names) {
  for (ApiObject& object : api_->read(type, uuids)) {
    if (names.erase(object.id.name) == 0) throw Doubt{"it has another name for " + type + " " + object.uuid};
    objects_.emplace(object.id, std::move(object));
  }
}

/// One request in place of hundreds, where that is less work for the API.
void Finder::look_up_by_listing(const std::string& type, Names& names) {
  const std::size_t count = api_->count_all(type);
  if (count > names.size() * objects_per_lookup) return;
  const ApiSession::Listing listing = api_->list(type, count);
  Names listed;
  std::vector<std::string> uuids;
  for (const ApiObject& object : listing.objects) {
    listed.insert(object.id.name);
    if (names.contains(object.id.name) && survives_a_listing(object.id.name)) uuids.push_back(object.uuid);
  }
  read(type, uuids, names);
  if (listing.hidden > 0) return;
  std::erase_if(names, [&](const std::string& name) {
    const bool is_gone = survives_a_listing(name) && !listed.contains(name);
    if (is_gone) gone_.insert({type, name});
    return is_gone;
  });
}

/// The API knows the name of an object that it hides from the login, or cannot read.
void Finder::look_up_by_name(const std::string& type, Names names) {
  std::vector<std::string> uuids;
  std::size_t doubts = 0;
  for (auto next = names.begin(); next != names.end() && doubts < few_names;) {
    const db::NodeId node{type, *next++};
    try {
      if (std::optional<std::string> uuid = api_->uuid_of(node)) {
        uuids.push_back(std::move(*uuid));
      } else {
        gone_.insert(node);
        names.erase(node.name);
      }
    } catch (const Doubt& doubt) {
      note_doubt(doubt.what());
      ++doubts;
    }
  }
  read(type, uuids, names);
  if (!names.empty()) note_doubt(api_->why_not_shown(type).what());
}

/// An object with no parent and no reference is on a server only while another refers to it.
void Finder::look_for_back_references(const std::string& type, const Names& names) {
  std::vector<std::string> uuids;
  for (const std::string& name : names) {
    const auto found = objects_.find({type, name});
    if (found != objects_.end() && found->second.links.empty()) uuids.push_back(found->second.uuid);
  }
  if (uuids.empty()) return;
  std::string fields;
  for (const auto& [other_type, count] : graph_->counts_by_type().nodes)
    fields.append(fields.empty() ? "" : ",").append(field_name(other_type)).append("_back_refs");
  for (const ApiObject& object : api_->read(type, uuids, fields)) {
    if (!object.is_referred_to) unattached_.insert(object.id);
  }
}

Finder::Finding Finder::judge(const db::Item& item) {
  if (item.metadata.xml_namespace != contrail_namespace) {
    note_doubt("it knows nothing of " + item.metadata.name + ", which is not in Contrail's namespace");
    return {};
  }
  if (item.peer) return judge_link(item);
  // The root is no object. Only irond gives it a property.
  if (item.node == config_root()) return {Existence::unattached};

  const auto found = objects_.find(item.node);
  if (found == objects_.end()) return {gone_.contains(item.node) ? Existence::gone : Existence::unknown};
  const db::Item* property = found->second.property(item.metadata.name);
  if (property == nullptr) return {Existence::gone};
  const bool may_be_lacking = unattached_.contains(item.node) || is_written_in_silence(item);
  return {may_be_lacking ? Existence::unattached : Existence::exists, property};
}

Finder::Finding Finder::judge_link(const db::Item& link) const {
  const db::NodeId& peer = link.peer.value();
  if (gone_.contains(link.node) || gone_.contains(peer)) return {Existence::gone};
  if (link.node == config_root() || peer == config_root()) {
    const auto top = objects_.find(link.node == config_root() ? peer : link.node);
    return top == objects_.end() ? Finding{} : Finding{Existence::exists, top->second.own_link(link)};
  }
  // A filtered login loses the references to what it cannot see, so both ends must have been seen.
  if (!objects_.contains(link.node) || !objects_.contains(peer)) return {};

  // A reference within one type is stored at both ends. Only the end that has changed it counts as modified,
  // so an API server may go on showing the other end from its cache.
  const ApiObject& one = objects_.at(link.node);
  const ApiObject& other = objects_.at(peer);
  const auto word_of = [&](const ApiObject& end, const ApiObject& far_end) {
    const db::Item* own = end.own_link(link);
    const bool is_a_reference = own != nullptr && own->node == end.id;
    return is_a_reference && end.id.type == far_end.id.type && is_clearly_newer(far_end, end)
               ? far_end.own_link(link)
               : own;
  };
  const db::Item* found = word_of(one, other);
  if (found == nullptr) found = word_of(other, one);
  return {found == nullptr ? Existence::gone : Existence::exists, found};
}

void Finder::note_doubt(const std::string& why) {
  if (doubt_.empty()) doubt_ = why;
}

}  // namespace ifmap_v1::contrail
