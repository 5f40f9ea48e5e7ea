#pragma once

#include <cstdint>
#include <iosfwd>

#include "ifmap/db/stage.hpp"
#include "ifmap/selector.hpp"
#include "ifmap/snapshot.hpp"

namespace ifmap_v1 {

/// docs/formats.md shows each of them.
enum class Format : std::uint8_t {
  json,
  ndjson,  ///< One object a line.
  xml,     ///< The lossless one: a poll result, with a marker if it is the whole of a proved graph.
  text,    ///< One item a line, for grep.
  tree,    ///< For people.
  dot,     ///< For Graphviz.
  count,
  digest,  ///< As digest_of() gives it.
};

/// Writes as it goes, and in order, so equal graphs give equal text. Returns how much was selected. Throws
/// std::invalid_argument, before it writes, if no node is `selector.around` or `selector.share`, if XML is
/// asked of a JSON dump, or a digest of that or of a selection.
db::Counts write(std::ostream& out, const Snapshot& snapshot, Format format, const Selector& selector = {});

enum class DiffFormat : std::uint8_t { text, json };

/// Whether the passwords, SNMP communities and BGP keys in a Contrail graph are written as `***`.
enum class Secrets : std::uint8_t { masked, shown };

/// Writes what it takes to turn `a` into `b`, down to the field, and returns how many nodes and links differ.
/// If either came from JSON, what JSON leaves out is not compared. Throws std::invalid_argument if a selector
/// chooses nothing.
db::Difference write_diff(std::ostream& out, const Snapshot& a, const Snapshot& b, DiffFormat format,
                          const Selector& selector = {}, Secrets secrets = Secrets::masked);

}  // namespace ifmap_v1
