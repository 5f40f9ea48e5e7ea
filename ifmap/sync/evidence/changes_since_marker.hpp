#pragma once

#include <cstdint>
#include <set>

#include "db/internal/sync_stage.hpp"

namespace ifmap_v1::sync {

/// The items that were added, edited or deleted after a marker: a batch whose generation has not been
/// announced yet. Another server may truthfully show the same generation without it.
class ChangesSinceMarker {
 public:
  /// From most to least.
  enum class Knowledge : std::uint8_t {
    all,
    /// The marker came in a snapshot that held nothing newer. But a delete leaves no timestamp behind.
    all_but_deletes,
    none,
  };

  explicit ChangesSinceMarker(Knowledge knowledge = Knowledge::all) : knowledge_{knowledge} {}

  void add(const db::Item& item);
  void add(const ChangesSinceMarker& other);

  /// Whether committing the stage might undo one of the changes that are listed, or one of unknown ones.
  [[nodiscard]] bool may_be_undone_by(const db::SyncStage& stage) const;

  [[nodiscard]] Knowledge knowledge() const { return knowledge_; }
  /// Without their values.
  [[nodiscard]] const std::set<db::Item>& items() const { return items_; }

 private:
  Knowledge knowledge_;
  std::set<db::Item> items_;
  std::size_t name_bytes_ = 0;
};

}  // namespace ifmap_v1::sync
