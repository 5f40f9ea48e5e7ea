#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "db/src/slot_index.hpp"
#include "db/src/text.hpp"

namespace ifmap_v1::db {

/// Interns the few names that every record repeats: node types, and metadata names with their namespace.
class Symbols {
 public:
  struct Symbol {
    std::string name;
    std::string space;
    std::size_t nodes = 0;  ///< How many have it as their type.
    std::size_t links = 0;
  };

  [[nodiscard]] Slot find(std::string_view name, std::string_view space = {}) const {
    return index_.find(hash_of(name, space), [&](Slot slot) {
      return symbols_[slot].name == name && symbols_[slot].space == space;
    });
  }

  Slot intern(std::string_view name, std::string_view space = {}) {
    Slot slot = find(name, space);
    if (slot != no_slot) return slot;
    slot = static_cast<Slot>(symbols_.size());
    symbols_.push_back({std::string{name}, std::string{space}});
    index_.insert(hash_of(name, space), slot);
    memory_ += sizeof(Symbol) + Text::memory_for(name) + Text::memory_for(space);
    return slot;
  }

  const Symbol& operator[](Slot slot) const { return symbols_[slot]; }
  Symbol& operator[](Slot slot) { return symbols_[slot]; }
  [[nodiscard]] std::size_t memory() const { return memory_ + index_.memory(); }
  [[nodiscard]] const std::deque<Symbol>& all() const { return symbols_; }

 private:
  std::deque<Symbol> symbols_;
  SlotIndex index_;
  std::size_t memory_ = 0;
};

}  // namespace ifmap_v1::db
