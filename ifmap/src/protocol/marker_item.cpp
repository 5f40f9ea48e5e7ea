#include "ifmap/src/protocol/marker_item.hpp"

#include <charconv>

#include "ifmap/src/protocol/xml.hpp"

namespace ifmap::protocol {

db::Item marker_item(const Marker& marker, const db::NodeId& root) {
  db::Item item{.node = root, .metadata = {marker_name, marker_namespace}};
  std::string& attributes = item.metadata.value.attributes;
  if (!marker.database.empty()) append_attribute(attributes, "database", marker.database);
  if (marker.generation) append_attribute(attributes, "generation", std::to_string(*marker.generation));
  return item;
}

Result<Marker> read_marker(const db::Metadata& metadata) {
  pugi::xml_document document;
  const pugi::xml_node element = parse_xml(document, "<marker" + metadata.value.attributes + "/>");
  Marker marker{.database = element.attribute("database").value()};
  if (const pugi::xml_attribute generation = element.attribute("generation")) {
    const std::string_view digits = generation.value();
    const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), marker.generation.emplace());
    if (error != std::errc{} || stop != digits.end()) {
      return Error{Cause::bad_reply, "the end-of-RIB marker's generation is not an unsigned 64-bit number"};
    }
  }
  return marker;
}

Query marker_query(const db::NodeId& root) {
  // The server inside Contrail's API server finds nothing without a filter.
  return {.start = root, .max_depth = 0, .report = {{marker_name, marker_namespace}, {"id-perms"}}};
}

}  // namespace ifmap::protocol
