#pragma once

#include <filesystem>
#include <string>

#include "ifmap/cli/commands.hpp"

namespace ifmap_v1::cli {

/// Ends a refusal.
inline constexpr const char* needs_force = "; if that is meant, give --force";

/// Throws unless the file to publish is an XML dump.
Snapshot read_xml_dump(const Publish& command);

/// What subscribers would get of a file.
struct FileContents {
  FileContents(const Snapshot& file, const std::filesystem::path& path);
  /// Empty unless coming here from so many items is a mass delete.
  [[nodiscard]] std::string objection_after(std::size_t items_before) const;

  db::Digest digest;
  std::size_t items = 0;
  bool is_bare_root = false;
  std::string doubt;  ///< Why it may not be the whole graph. Empty if it is.
};

}  // namespace ifmap_v1::cli
