#pragma once

#include <iosfwd>

#include "ifmap/formats/excerpt.hpp"
#include "ifmap/snapshot.hpp"

namespace ifmap_v1::formats {

/// What one dump shows.
struct Subject {
  const Snapshot& snapshot;
  const Excerpt& excerpt;
  bool is_filtered;
};

void write_json(std::ostream& out, const Subject& subject);
void write_ndjson(std::ostream& out, const Subject& subject);
void write_xml(std::ostream& out, const Subject& subject);
void write_text(std::ostream& out, const Subject& subject);
void write_tree(std::ostream& out, const Subject& subject);
void write_dot(std::ostream& out, const Subject& subject);

/// `TYPE:NAME`, safe for a terminal.
std::string label(NodeOrder node);

}  // namespace ifmap_v1::formats
