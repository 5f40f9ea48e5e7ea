#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "db/internal/pinned.hpp"
#include "ifmap/db/stage.hpp"
#include "ifmap/sync/evidence/provenance.hpp"

// The bytes of a cache's journal. docs/formats.md describes them.
namespace ifmap_v1::client {

struct JournalHeader {
  /// It is written over in place, which needs no room on the disk.
  static constexpr std::size_t size = 4096;
  static constexpr std::string_view closed = "closed";
  static constexpr std::string_view behind = "behind";

  std::string follows;                ///< The save that the records go on from.
  std::string state;                  ///< One of the two above, or the boot in which it was opened.
  std::optional<Marker> marker = {};  ///< While it is behind, the graph's latest.
};

/// Commits are numbered on from one start to the next. Those that change nothing get no record.
struct RecordNumbers {
  std::uint64_t previous_record = 0;
  std::uint64_t previous_commit = 0;
  std::uint64_t commit = 0;
};

struct JournalRecord {
  RecordNumbers numbers;
  sync::Provenance provenance;
  std::string_view items;

  void apply_to(db::Stage& stage) const;
};

std::string bytes_of(const JournalHeader& header);
std::string record_of(RecordNumbers numbers, const sync::Provenance& provenance, const db::Pinned& before,
                      const db::Pinned& after);

// These throw std::invalid_argument for bytes that are damaged.
JournalHeader read_header(std::string_view bytes);
/// Takes one from the front. Nothing if no whole one is left.
std::optional<JournalRecord> take_record(std::string_view& bytes);

/// `so_far` is that of what stands before `text`.
unsigned long crc_of(std::string_view text, unsigned long so_far = 0);

}  // namespace ifmap_v1::client
