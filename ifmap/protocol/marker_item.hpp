#pragma once

#include "ifmap/db/item.hpp"
#include "ifmap/marker.hpp"
#include "ifmap/query.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1::protocol {

inline constexpr const char* marker_name = "end-of-rib";
inline constexpr const char* digest_mismatch = "its contents do not match the digest in its marker";
/// A purge spares another user's marker, so only a digest proves an empty graph.
inline constexpr const char* marked_bare_root = "it has a marker, but nothing is linked to the root";

inline bool is_marker(const db::Metadata& metadata) {
  return metadata.name == std::string_view{marker_name} && metadata.xml_namespace == marker_namespace;
}

/// What Contrail rewrites on the root at each reload.
inline bool is_id_perms(const db::Metadata& metadata) {
  return metadata.name == "id-perms" && metadata.xml_namespace == contrail_namespace;
}

db::Item marker_item(const Marker& marker, const db::NodeId& root);
/// For the dump of a server that has no marker, but that the source of truth has confirmed. It is a marker
/// with a digest, and one more attribute.
db::Item proof_item(db::Digest digest, const db::NodeId& root);
bool is_proof(const db::Metadata& marker);
Result<Marker> read_marker(const db::Metadata& metadata);

/// Finds the marker, and the id-perms that say whether it is still valid, without taking the graph.
Query marker_query(const db::NodeId& root);

}  // namespace ifmap_v1::protocol
