#pragma once

#include <iosfwd>
#include <string>

#include "ifmap/db/changes.hpp"
#include "ifmap/snapshot.hpp"
#include "ifmap/status.hpp"

namespace ifmap {

// Both are sorted, so equal graphs give equal text, and both write as they go.
void write_json(std::ostream& out, const Snapshot& snapshot);
/// The lossless format: a poll result, with the marker if there is one. read_files() reads it.
void write_xml(std::ostream& out, const Snapshot& snapshot);

/// One event of `ifmap watch`, on one line.
std::string to_json(const db::Change& change);
std::string to_json(const Status& status);

}  // namespace ifmap
