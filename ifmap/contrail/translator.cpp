#include "ifmap/contrail/translator.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/json_fields.hpp"
#include "db/internal/id_perms.hpp"
#include "ifmap/names.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::contrail {
namespace {

namespace json = boost::json;

std::string element_name(std::string_view field) {
  return boost::replace_all_copy(std::string{field}, "_", "-");
}

std::string joined(std::span<const json::value> parts) {
  std::string name;
  for (std::string_view separator; const json::value& part : parts)
    name.append(std::exchange(separator, ":")).append(part.as_string());
  return name;
}

std::span<const json::value> elements_of(const json::value& array) {
  return {array.as_array().data(), array.as_array().size()};
}

// NOLINTBEGIN(misc-no-recursion): the parser limits the depth
void append_element(std::string& xml, std::string_view field, const json::value& value);

void append_content(std::string& xml, const json::value& value) {
  if (value.is_object()) {
    for (const auto& [name, member] : value.get_object()) append_element(xml, name, member);
  } else if (value.is_array()) {
    for (const json::value& each : value.get_array()) append_content(xml, each);
  } else if (value.is_string()) {
    protocol::append_text(xml, value.get_string());
  } else if (value.is_double()) {
    xml += fmt::to_string(value.get_double());
  } else if (!value.is_null()) {
    xml += json::serialize(value);
  }
}

void append_element(std::string& xml, std::string_view field, const json::value& value) {
  if (value.is_array()) {
    for (const json::value& each : value.get_array()) append_element(xml, field, each);
  } else if (!value.is_null() && protocol::is_plain_name(field)) {
    const std::string name = element_name(field);
    xml.append("<").append(name).append(">");
    append_content(xml, value);
    xml.append("</").append(name).append(">");
  }
}
// NOLINTEND(misc-no-recursion)

db::Metadata metadata_of(std::string name, const json::value& value) {
  db::Metadata metadata = contrail_metadata(std::move(name));
  if (metadata.name != db::id_perms) {
    append_content(metadata.value.content, value);
    return metadata;
  }
  // Contrail publishes no more of it from 3.1 on.
  for (const char* part : {"uuid", "enable"})
    append_element(metadata.value.content, part, field(value, part));
  return metadata;
}

db::Item link_from(const db::NodeId& from, const db::NodeId& to, const json::value& data = {}) {
  return {from, to, metadata_of(link_name(from.type, to.type), data)};
}

std::optional<db::NodeId> parent_of(const std::string& type, const json::value& object) {
  const json::value& parent_type = field(object, "parent_type");
  if (parent_type == "config-root" || std::ranges::count(top_types, type) > 0) return config_root();
  const std::span<const json::value> name = elements_of(field(object, "fq_name"));
  if (parent_type.is_null() || name.size() < 2) return std::nullopt;
  return db::NodeId{std::string{parent_type.as_string()}, joined(name.first(name.size() - 1))};
}

}  // namespace

std::string field_name(std::string_view name) { return boost::replace_all_copy(std::string{name}, "-", "_"); }

std::string link_name(const std::string& from_type, const std::string& to_type) {
  // The links of the schema of 3.2 that are not named after their two types.
  static const std::map<std::pair<std::string_view, std::string_view>, std::string_view> others{
      {{"bgp-as-a-service", "bgp-router"}, "bgpaas-bgp-router"},
      {{"bgp-as-a-service", "virtual-machine-interface"}, "bgpaas-virtual-machine-interface"},
      {{"bgp-router", "bgp-router"}, "bgp-peering"},
      {{"logical-router", "route-target"}, "logical-router-target"},
      {{"logical-router", "virtual-machine-interface"}, "logical-router-interface"},
      {{"logical-router", "virtual-network"}, "logical-router-gateway"},
      {{"physical-interface", "physical-interface"}, "physical-interface-connection"},
      {{"project", "bgp-as-a-service"}, "project-bgpaas"},
      {{"routing-instance", "bgp-router"}, "instance-bgp-router"},
      {{"routing-instance", "route-target"}, "instance-target"},
      {{"routing-instance", "routing-instance"}, "connection"},
      {{"service-appliance", "physical-interface"}, "service-appliance-interface"},
      {{"service-instance", "instance-ip"}, "service-instance-shared-ip"},
      {{"virtual-machine-interface", "interface-route-table"}, "virtual-machine-interface-route-table"},
      {{"virtual-machine-interface", "port-tuple"}, "port-tuple-interface"},
      {{"virtual-machine-interface", "service-health-check"}, "service-port-health-check"},
      {{"virtual-machine-interface", "virtual-machine-interface"},
       "virtual-machine-interface-sub-interface"}};
  const auto found = others.find({from_type, to_type});
  return found == others.end() ? from_type + "-" + to_type : std::string{found->second};
}

db::NodeId node_of(const std::string& type, const json::value& object) {
  return {type, joined(elements_of(field(object, "fq_name")))};
}

std::vector<db::Item> items_of(const std::string& type, const json::value& object) {
  static const std::set<std::string_view> not_properties{"fq_name",     "href",        "name", "parent_href",
                                                         "parent_type", "parent_uuid", "uuid"};
  constexpr std::string_view references = "_refs";
  const db::NodeId self = node_of(type, object);
  std::vector<db::Item> items;
  if (const std::optional<db::NodeId> parent = parent_of(type, object))
    items.push_back(link_from(*parent, self));
  for (const auto& [key, value] : object.as_object()) {
    const std::string_view name = key;
    if (value.is_null() || not_properties.contains(name) || name.ends_with("_back_refs")) continue;
    if (!name.ends_with(references)) {
      items.push_back({self, std::nullopt, metadata_of(element_name(name), value)});
      continue;
    }
    const std::string other_type = element_name(name.substr(0, name.size() - references.size()));
    for (const json::value& each : value.as_array())
      items.push_back(
          link_from(self, {other_type, joined(elements_of(field(each, "to")))}, field(each, "attr")));
  }
  return items;
}

}  // namespace ifmap_v1::contrail
