#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "db/src/slab.hpp"

namespace ifmap_v1::db {

/// An ordered index that costs nothing until a reader first needs it. From then on the writer keeps it
/// current.
template <class Key>
class LazyIndex {
 public:
  using Entries = std::multimap<Key, Slot>;

  /// For readers, which may race to be the first.
  template <class Fill>
  const Entries& get(Fill fill) const {
    const std::lock_guard lock{*building_};
    if (!entries_) fill(*(entries_ = std::make_unique<Entries>()));
    return *entries_;
  }

  // For the writer, which excludes readers.
  [[nodiscard]] bool is_built() const { return entries_ != nullptr; }

  void insert(const Key& key, Slot slot) {
    if (entries_) entries_->emplace(key, slot);
  }

  void erase(const Key& key, Slot slot) {
    if (!entries_) return;
    auto entry = entries_->lower_bound(key);
    while (entry->second != slot) ++entry;
    entries_->erase(entry);
  }

 private:
  std::unique_ptr<std::mutex> building_ = std::make_unique<std::mutex>();
  mutable std::unique_ptr<Entries> entries_;
};

}  // namespace ifmap_v1::db
