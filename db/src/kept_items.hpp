#pragma once

#include <array>
#include <optional>

#include "db/internal/sync_stage.hpp"
#include "db/src/missing_items.hpp"

namespace ifmap_v1::db {

/// The visible items that a stage lacks and does not delete, by what is known of each. None is
/// Absence::fresh.
class KeptItems {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const MissingItems& operator[](Absence absence) const { return sets_.at(index_of(absence)); }
  [[nodiscard]] const auto& sets() const { return sets_; }

  [[nodiscard]] std::optional<Absence> find(Slot item) const {
    for (std::size_t index = 0; size_ > 0 && index < sets_.size(); ++index) {
      if (sets_.at(index).contains(item)) return static_cast<Absence>(index + 1);
    }
    return std::nullopt;
  }

  /// The item must not be here yet.
  void add(Slot item, Slot type, Absence absence) {
    sets_.at(index_of(absence)).add(item, type);
    ++size_;
  }

  void remove(Slot item, Slot type) {
    const std::optional<Absence> absence = find(item);
    if (!absence) return;
    sets_.at(index_of(*absence)).remove(item, type);
    --size_;
  }

 private:
  static std::size_t index_of(Absence absence) { return static_cast<std::size_t>(absence) - 1; }

  std::array<MissingItems, static_cast<std::size_t>(Absence::confirmed)> sets_;
  std::size_t size_ = 0;
};

}  // namespace ifmap_v1::db
