#include "ifmap/protocol/marker_item.hpp"

#include "base/number.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::protocol {
namespace {

constexpr std::string_view proof_attribute = R"( confirmed-by="source-of-truth")";

}  // namespace

db::Item marker_item(const Marker& marker, const db::NodeId& root) {
  db::Item item{.node = root, .metadata = {marker_name, marker_namespace}};
  std::string& attributes = item.metadata.value.attributes;
  if (!marker.database.empty()) append_attribute(attributes, "database", marker.database);
  if (marker.digest) append_attribute(attributes, "digest", marker.digest->to_string());
  if (marker.generation) append_attribute(attributes, "generation", std::to_string(*marker.generation));
  return item;
}

db::Item proof_item(db::Digest digest, const db::NodeId& root) {
  db::Item item = marker_item({.digest = digest}, root);
  item.metadata.value.attributes.insert(0, proof_attribute);
  return item;
}

bool is_proof(const db::Metadata& marker) {
  return marker.value.attributes.find(proof_attribute) != std::string::npos;
}

Result<Marker> read_marker(const db::Metadata& metadata) {
  pugi::xml_document document;
  const pugi::xml_node element = parse_xml(document, "<marker" + metadata.value.attributes + "/>");
  Marker marker{.database = element.attribute("database").value()};
  if (const pugi::xml_attribute generation = element.attribute("generation")) {
    marker.generation = number_in<std::uint64_t>(generation.value());
    if (!marker.generation)
      return Error{Cause::bad_reply, "the end-of-RIB marker's generation is not a number"};
  }
  try {
    if (const pugi::xml_attribute digest = element.attribute("digest"))
      marker.digest = db::Digest::parse(digest.value());
  } catch (const std::invalid_argument&) {
    return Error{Cause::bad_reply, "the end-of-RIB marker's digest is not 16 hexadecimal digits"};
  }
  return marker;
}

Query marker_query(const db::NodeId& root) {
  // With no filter, because irond 0.5.8 leaves out what a result-filter names, and others keep only that.
  return {.start = root, .max_depth = 0};
}

}  // namespace ifmap_v1::protocol
