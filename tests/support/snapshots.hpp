#pragma once

#include <sstream>

#include "ifmap/output.hpp"
#include "tests/support/items.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {

inline Snapshot snapshot_of(const Items& items) {
  Snapshot snapshot{.marker = Marker{"prod", 7}, .complete = true};
  resync(snapshot.graph, items);
  return snapshot;
}

inline std::string as_text(Format format, const Items& items, const Selector& selector = {}) {
  std::ostringstream text;
  write(text, snapshot_of(items), format, selector);
  return std::move(text).str();
}

inline Result<Snapshot> read_back(std::string_view text) {
  return read_files({Scratch{}.file("dump", text)});
}

inline db::Item with_xml(std::string_view node, std::string_view xml) {
  return {parse_node(node), std::nullopt, parse_metadata(xml)};
}

/// As a Windows shell would save it. `text` must be ASCII.
inline std::string in_utf16(std::string_view text, bool is_big_endian = false) {
  std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char byte : text) bytes += is_big_endian ? std::string{'\0', byte} : std::string{byte, '\0'};
  return bytes;
}

}  // namespace ifmap_v1::test
