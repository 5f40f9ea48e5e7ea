#include <algorithm>
#include <map>

#include "ifmap/contrail/api_questions.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::contrail {
namespace {

using Names = std::set<std::string>;

/// Roughly how many objects the API lists in the time that it takes to look up one name.
constexpr std::size_t objects_per_lookup = 200;
/// So few names are looked up without counting the objects first.
constexpr std::size_t few_names = 10;

bool survives_a_listing(const std::string& name) {
  return std::ranges::none_of(name,
                              [](char byte) { return byte == '+' || byte == '%' || (byte & 0x80) != 0; });
}

/// Finds the objects that the nodes of some items stand for, and judges the items by them.
class Finder {
 public:
  Finder(ApiSession& api, const db::View& graph) : api_{&api}, graph_{&graph} {}

  void look_up(const std::string& type, const Names& names) {
    try {
      look_up_by_name(type, look_up_by_uuid(type, names));
      look_for_back_references(type, names);
    } catch (const Doubt& doubt) {
      note_doubt(doubt.what());
    }
  }

  Existence judge(const db::Item& item) {
    if (item.metadata.xml_namespace != contrail_namespace)
      return note_doubt("it knows nothing of " + item.metadata.name +
                        ", which is not in Contrail's namespace");
    if (item.peer) return judge_link(item);
    // The root is no object. Only irond gives it a property.
    if (item.node == config_root()) return Existence::unattached;

    const auto found = objects_.find(item.node);
    if (found == objects_.end()) return gone_.contains(item.node) ? Existence::gone : Existence::unknown;
    if (!found->second.has_property(item.metadata.name)) return Existence::gone;
    return unattached_.contains(item.node) ? Existence::unattached : Existence::exists;
  }

  /// The first reason for an unknown.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  Existence note_doubt(const std::string& why) {
    if (doubt_.empty()) doubt_ = why;
    return Existence::unknown;
  }

  /// Returns the names that are left.
  Names look_up_by_uuid(const std::string& type, Names names) {
    std::set<std::string> uuids;
    for (const std::string& name : names) {
      const std::optional<db::Node> node = graph_->find(type, name);
      if (const std::optional<db::Uuid> uuid = node ? node->uuid() : std::nullopt)
        uuids.insert(uuid->to_string());
    }
    for (ApiObject& object : api_->read(type, std::vector(uuids.begin(), uuids.end()))) {
      uuids.erase(object.uuid);
      if (names.erase(object.id.name) == 0)
        throw Doubt{"it has another name for " + type + " " + object.uuid};
      objects_.emplace(object.id, std::move(object));
    }
    // A login without the admin role is shown less, without a word. Only the count gives that away.
    if (api_->count(type, std::vector(uuids.begin(), uuids.end())) > 0) throw hidden_objects(type);
    return names;
  }

  /// An object that has been deleted and made again keeps only its name, and so its items.
  void look_up_by_name(const std::string& type, Names names) {
    if (names.size() > few_names) rule_out_by_listing(type, names);
    std::vector<std::string> uuids;
    for (const std::string& name : names) {
      if (std::optional<std::string> uuid = api_->uuid_of({type, name})) {
        uuids.push_back(std::move(*uuid));
      } else {
        gone_.insert({type, name});
      }
    }
    for (ApiObject& object : api_->read(type, uuids)) objects_.emplace(object.id, std::move(object));
    const auto is_known = [&](const std::string& name) {
      return gone_.contains({type, name}) || objects_.contains({type, name});
    };
    if (!std::ranges::all_of(names, is_known)) throw hidden_objects(type);
  }

  /// One request in place of hundreds, where that is less work for the API.
  void rule_out_by_listing(const std::string& type, Names& names) {
    const std::size_t count = api_->count_all(type);
    if (count > names.size() * objects_per_lookup) return;
    Names listed;
    for (ApiObject& object : api_->list(type, count)) listed.insert(std::move(object.id.name));
    std::erase_if(names, [&](const std::string& name) {
      const bool is_gone = survives_a_listing(name) && !listed.contains(name);
      if (is_gone) gone_.insert({type, name});
      return is_gone;
    });
  }

  /// An object with no parent and no reference is on a server only while another refers to it.
  void look_for_back_references(const std::string& type, const Names& names) {
    std::vector<std::string> uuids;
    for (const std::string& name : names) {
      const auto found = objects_.find({type, name});
      if (found == objects_.end()) continue;
      const ApiObject& object = found->second;
      if (object.parent.empty() && object.references.empty() && !object.hangs_from_the_root())
        uuids.push_back(object.uuid);
    }
    if (uuids.empty()) return;
    std::string fields;
    for (const auto& [other_type, count] : graph_->counts_by_type().nodes)
      fields.append(fields.empty() ? "" : ",").append(field_name(other_type)).append("_back_refs");
    for (const ApiObject& object : api_->read(type, uuids, fields)) {
      if (!object.is_referred_to) unattached_.insert(object.id);
    }
  }

  [[nodiscard]] Existence judge_link(const db::Item& link) const {
    const db::NodeId& peer = link.peer.value();
    if (gone_.contains(link.node) || gone_.contains(peer)) return Existence::gone;
    if (link.node == config_root() || peer == config_root())
      return objects_.contains(link.node) || objects_.contains(peer) ? Existence::exists : Existence::unknown;
    // A filtered login loses the references to what it cannot see, so both ends must have been seen.
    if (!objects_.contains(link.node) || !objects_.contains(peer)) return Existence::unknown;
    return are_linked(objects_.at(link.node), objects_.at(peer), link.metadata.name) ? Existence::exists
                                                                                     : Existence::gone;
  }

  /// Two objects can have a link each way. One that is named `A-B`, after their types, is the one from A.
  static bool are_linked(const ApiObject& one, const ApiObject& other, const std::string& name) {
    const auto leads = [&](const ApiObject& from, const ApiObject& to) {
      const bool is_the_other_way = from.id.type != to.id.type && name == to.id.type + "-" + from.id.type;
      return !is_the_other_way && (from.refers_to(to) || to.is_child_of(from));
    };
    return leads(one, other) || leads(other, one);
  }

  ApiSession* api_;
  const db::View* graph_;
  // A node that is in neither of these two is in doubt.
  std::map<db::NodeId, ApiObject> objects_;
  std::set<db::NodeId> gone_;
  std::set<db::NodeId> unattached_;
  std::string doubt_;
};

void check_cluster_of(const db::View& graph, ApiSession& api) {
  std::vector<db::NodeIdentity> tops;
  for (const std::string_view type : top_types) {
    for (const db::Node node : graph.nodes(type)) tops.push_back({node.id(), node.uuid()});
  }
  if (!api.check_cluster(tops))
    throw Doubt{
        "the graph has no global-system-config or domain with a UUID, to show that it is this cluster's"};
}

}  // namespace

SourceOfTruth::Answer which_exist(ApiSession& api, std::span<const db::Item> items, const db::View& graph) {
  std::map<std::string, Names> by_type;
  for (const db::Item& item : items) {
    by_type[item.node.type].insert(item.node.name);
    if (item.peer) by_type[item.peer->type].insert(item.peer->name);
  }
  by_type.erase(config_root().type);

  check_cluster_of(graph, api);
  Finder finder{api, graph};
  for (const auto& [type, names] : by_type) finder.look_up(type, names);
  SourceOfTruth::Answer answer;
  for (const db::Item& item : items) answer.items.push_back(finder.judge(item));
  answer.doubt = finder.doubt();
  return answer;
}

}  // namespace ifmap_v1::contrail
