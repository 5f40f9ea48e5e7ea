#include "ifmap/mock/src/api_database.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <pugixml.hpp>

#include "base/json_fields.hpp"
#include "base/number.hpp"
#include "db/internal/id_perms.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::mock {
namespace {

namespace json = boost::json;

std::string with_underscores(const std::string& name) { return boost::replace_all_copy(name, "-", "_"); }

std::string string_at(const json::value& object, std::string_view name) {
  return field(object, name).is_string() ? std::string{field(object, name).get_string()} : "";
}

/// Only a route target may have colons in one part of its name.
json::value fq_name(const db::NodeId& node) {
  std::vector<std::string> parts{node.name};
  if (node.type != "route-target") boost::split(parts, node.name, boost::is_any_of(":"));
  return json::value_from(parts);
}

json::value value_of(pugi::xml_node element) {  // NOLINT(misc-no-recursion): the readers limit the depth
  json::object members;
  for (const pugi::xml_node child : element.children()) {
    if (child.type() != pugi::node_element) continue;
    json::value& member = members[with_underscores(child.name())];
    if (member.is_null()) {
      member = value_of(child);
      continue;
    }
    if (!member.is_array()) member = json::array(1, member);
    member.get_array().push_back(value_of(child));
  }
  if (!members.empty()) return members;
  const std::string text = element.text().get();
  if (text == "true" || text == "false") return text == "true";
  const std::optional<std::uint64_t> number = number_in<std::uint64_t>(text);
  return number && std::to_string(*number) == text ? json::value(*number) : json::value(text);
}

json::value value_of(const std::string& content) {
  pugi::xml_document document;
  document.load_string(("<v>" + content + "</v>").c_str());
  return value_of(document.first_child());
}

http::Reply json_reply(const json::object& body) {
  return {200, {{"Content-Type", "application/json"}}, json::serialize(body)};
}

}  // namespace

std::set<std::string> comma_separated(const json::value& text) {
  std::set<std::string> parts;
  if (text.is_string()) boost::split(parts, std::string_view{text.get_string()}, boost::is_any_of(","));
  return parts;
}

ApiDatabase::ApiDatabase(std::span<const db::Item> items, const ApiDatabase& before) : types_{before.types_} {
  for (const db::Item& item : items) {
    if (item.metadata.xml_namespace != contrail_namespace) continue;
    if (item.peer) {
      add_link(item);
    } else if (item.node != config_root()) {
      Object& owner = object(item.node);
      owner.properties[with_underscores(item.metadata.name)] = item.metadata.value.content;
      if (item.metadata.name != db::id_perms) continue;
      if (const auto uuid = db::uuid_in(item.metadata.value.content)) owner.uuid = uuid->to_string();
    }
  }
  for (const auto& [node, each] : objects_) by_uuid_[each.uuid] = node;
}

/// Its UUID is made up, until an id-perms gives the true one.
ApiDatabase::Object& ApiDatabase::object(const db::NodeId& node) {
  const auto [found, is_new] = objects_.try_emplace(node);
  if (!is_new) return found->second;
  types_.insert(node.type);
  found->second = {db::Uuid{0, objects_.size()}.to_string(), objects_.size() % 2 == 0};
  return found->second;
}

void ApiDatabase::add_link(const db::Item& link) {
  db::NodeId from = link.node;
  db::NodeId to = link.peer.value();
  const auto is_below = [](const db::NodeId& child, const db::NodeId& parent) {
    return parent == config_root() ||
           (child.name.starts_with(parent.name + ":") && child.name.rfind(':') == parent.name.size());
  };
  const bool is_named_forwards = link.metadata.name == from.type + "-" + to.type;
  const bool is_named_backwards = link.metadata.name == to.type + "-" + from.type;
  if (to == config_root() || (!is_named_forwards && (is_named_backwards || is_below(from, to))))
    std::swap(from, to);

  Object& target = object(to);
  if (from == config_root() || (is_below(to, from) && !target.parent && link.metadata.value.empty())) {
    target.parent = from;
    if (from != config_root()) object(from);
  } else {
    target.back_references.insert(from);
    object(from).references[to] = link.metadata.value.content;
  }
}

ApiDatabase ApiDatabase::of_another_cluster() const {
  ApiDatabase other;
  other.types_ = types_;
  for (const auto& [node, each] : objects_) {
    if (each.parent != config_root()) continue;
    Object& top = other.object(node);
    top.properties = each.properties;
    other.by_uuid_[top.uuid] = node;
  }
  return other;
}

http::Reply ApiDatabase::answer(const http::Request& request, bool is_filtered) const {
  if (request.method == "GET" && request.target == "/") return home();
  const bool is_listing = request.target == "/list-bulk-collection";
  if (request.method != "POST" || (!is_listing && request.target != "/fqname-to-id"))
    return {404, {}, "Not found: '" + request.target + "'"};
  constexpr std::size_t largest_request = 1'024'000;
  if (request.body.size() > largest_request) return {413};

  json::error_code ignored;
  const json::value body = json::parse(request.body, ignored);
  if (!body.is_object()) return {500, {}, "Internal Server Error"};
  const std::string type = string_at(body, "type");
  if (!types_.contains(type)) return {404, {}, "Resource type '" + type + "' not found"};
  return is_listing ? list(body, is_filtered) : find_name(body, is_filtered);
}

http::Reply ApiDatabase::home() const {
  json::array links;
  for (const std::string& type : types_)
    links.push_back(json::object{{"link", json::object{{"name", type}, {"rel", "collection"}}}});
  return json_reply({{"links", std::move(links)}});
}

std::set<db::NodeId> ApiDatabase::select(const std::string& type, const json::value& uuids) const {
  std::set<db::NodeId> nodes;
  for (const std::string& uuid : comma_separated(uuids)) {
    const auto found = by_uuid_.find(uuid);
    if (found != by_uuid_.end() && found->second.type == type) nodes.insert(found->second);
  }
  if (!uuids.is_null()) return nodes;
  for (auto each = objects_.lower_bound({type, ""}); each != objects_.end() && each->first.type == type;
       ++each)
    nodes.insert(nodes.end(), each->first);
  return nodes;
}

http::Reply ApiDatabase::list(const json::value& request, bool is_filtered) const {
  const std::string type = string_at(request, "type");
  const std::set<db::NodeId> nodes = select(type, field(request, "obj_uuids"));
  if (field(request, "count") == true)
    return json_reply({{type + "s", json::object{{"count", nodes.size()}}}});

  const std::set<std::string> more_fields = comma_separated(field(request, "fields"));
  json::array listing;
  for (const db::NodeId& node : nodes) {
    if (is_filtered && objects_.at(node).is_hidden) continue;
    listing.push_back(field(request, "detail") == true
                          ? json::object{{type, detail(node, more_fields, is_filtered)}}
                          : summary(node));
  }
  return json_reply({{type + "s", std::move(listing)}});
}

http::Reply ApiDatabase::find_name(const json::value& request, bool is_filtered) const {
  db::NodeId node{string_at(request, "type"), {}};
  const json::value& parts = field(request, "fq_name");
  if (!parts.is_array()) return {500, {}, "Internal Server Error"};
  for (std::string_view separator; const json::value& part : parts.get_array())
    node.name.append(std::exchange(separator, ":")).append(part.is_string() ? part.get_string() : "");

  const auto found = objects_.find(node);
  if (found == objects_.end()) return {404, {}, "Name " + json::serialize(parts) + " not found"};
  if (is_filtered && found->second.is_hidden) return {403, {}, "Permission Denied"};
  return json_reply({{"uuid", found->second.uuid}});
}

json::object ApiDatabase::summary(const db::NodeId& node) const {
  return {{"uuid", objects_.at(node).uuid}, {"fq_name", fq_name(node)}};
}

json::object ApiDatabase::detail(const db::NodeId& node, const std::set<std::string>& more_fields,
                                 bool is_filtered) const {
  const Object& self = objects_.at(node);
  json::object fields = summary(node);
  for (const auto& [name, text] : self.properties) fields.emplace(name, value_of(text));
  if (self.parent && self.parent != config_root()) {
    fields["parent_type"] = self.parent->type;
    fields["parent_uuid"] = objects_.at(*self.parent).uuid;
  }
  const auto refer = [&](const db::NodeId& other, const std::string& name, const std::string& data) {
    json::value& list = fields[name];
    if (!list.is_array()) list.emplace_array();
    if (is_filtered && objects_.at(other).is_hidden) return;
    list.get_array().push_back(json::object{{"to", fq_name(other)},
                                            {"uuid", objects_.at(other).uuid},
                                            {"attr", data.empty() ? json::value{} : value_of(data)}});
  };
  for (const auto& [other, data] : self.references)
    refer(other, with_underscores(other.type) + "_refs", data);
  for (const db::NodeId& other : self.back_references) {
    const std::string name = with_underscores(other.type) + "_back_refs";
    if (more_fields.contains(name)) refer(other, name, {});
  }
  return fields;
}

}  // namespace ifmap_v1::mock
