#include "ifmap/src/dump/json.hpp"

#include <boost/json.hpp>

#include "ifmap/src/protocol/xml.hpp"

namespace ifmap::dump {
namespace {

namespace json = boost::json;

/// A name that repeats becomes an array. No single value is one, so an array is always made of repeats.
void add_member(json::object& object, std::string_view name, json::value value) {
  const auto [member, is_first] = object.emplace(name, nullptr);
  json::value& held = member->value();
  if (is_first) {
    held = std::move(value);
    return;
  }
  if (!held.is_array()) {
    json::array repeats;
    repeats.push_back(std::move(held));
    held = std::move(repeats);
  }
  held.as_array().push_back(std::move(value));
}

json::value element_json(pugi::xml_node element) {  // NOLINT(misc-no-recursion): the reader limits the depth
  json::object members;
  for (const pugi::xml_attribute attribute : element.attributes()) {
    const protocol::QualifiedName name = protocol::split_name(attribute.name());
    if (!protocol::is_declaration(name))
      add_member(members, "@" + std::string{name.local}, attribute.value());
  }
  std::string text;
  for (const pugi::xml_node child : element.children()) {
    if (child.type() == pugi::node_element) add_member(members, child.name(), element_json(child));
    text += child.value();
  }
  if (members.empty()) return text.empty() ? json::value{} : json::value(text);
  if (!text.empty()) members["#text"] = text;
  return members;
}

json::value value_json(const db::Value& value) {
  if (value.empty()) return nullptr;
  if (value.attributes.empty() && value.content.find('<') == std::string::npos)
    return json::string{value.text()};
  std::string xml = "<v" + value.attributes + ">" + value.content + "</v>";
  pugi::xml_document document;
  document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_escapes | pugi::parse_ws_pcdata,
                               pugi::encoding_utf8);
  return element_json(document.first_child());
}

json::object id_json(const db::NodeId& id) { return {{"type", id.type}, {"name", id.name}}; }

}  // namespace

json::object node_json(const db::NodeId& id, std::span<const db::Metadata> properties) {
  json::object members;
  for (const db::Metadata& property : properties)
    add_member(members, property.name, value_json(property.value));
  json::object node = id_json(id);
  node["properties"] = std::move(members);
  return node;
}

json::object link_json(std::string_view type, const std::array<db::NodeId, 2>& ends,
                       std::span<const db::Metadata> data) {
  json::object link{{"type", type}};
  for (const db::Metadata& entry : data) add_member(link, "data", value_json(entry.value));
  link["ends"] = json::array{id_json(ends[0]), id_json(ends[1])};
  return link;
}

}  // namespace ifmap::dump
