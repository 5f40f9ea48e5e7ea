#pragma once

#include <filesystem>
#include <iosfwd>

#include "ifmap/result.hpp"
#include "ifmap/src/sync/replica.hpp"

namespace ifmap::dump {

/// After a failure the replica holds any part of the file, and must be thrown away.
Result<> read_xml_file(const std::filesystem::path& path, sync::Replica& replica);

void write_xml(std::ostream& out, const db::View& view, const db::NodeId& root,
               const std::optional<Marker>& marker);

}  // namespace ifmap::dump
