#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>

#include "ifmap/protocol/replica.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1::formats {

/// After a failure the replica holds any part of the file, and must be thrown away.
Result<> read_xml_file(const std::filesystem::path& path, protocol::Replica& replica);

/// Whether a file's marker has a digest that its items do not have. Its replica must not be committed yet.
bool contradicts_its_digest(const protocol::Replica& file);

/// What stands before the items of every dump, and the line after them.
std::string xml_start();
inline constexpr std::string_view xml_end =
    "</searchResult></pollResult></ifmap:response></env:Body></env:Envelope>";

void write_xml(std::ostream& out, const db::View& view, const db::NodeId& root,
               const std::optional<Marker>& marker);

}  // namespace ifmap_v1::formats
