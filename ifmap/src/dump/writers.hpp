#pragma once

#include <iosfwd>

#include "ifmap/snapshot.hpp"
#include "ifmap/src/dump/excerpt.hpp"

namespace ifmap::dump {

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

}  // namespace ifmap::dump
