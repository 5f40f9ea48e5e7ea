#pragma once

#include <string_view>

#include "db/src/cow/slot_index.hpp"
#include "db/src/cow/text.hpp"

namespace ifmap_v1::db {

/// Keeps one copy of a string that many records repeat, for as long as one of them does.
class Symbols {
 public:
  struct Symbol {
    Text name;
    Text space;  ///< The XML namespace of a metadata name.
    /// The symbol of the same name with no namespace, which may be this one. Readers ask by name alone.
    Slot plain = no_slot;
    std::uint32_t uses = 0;
    std::uint32_t nodes = 0;  ///< How many have it as their type.
    std::uint32_t links = 0;

    template <class Visit>
    void for_each_block(Epoch since, Visit& visit) const {
      name.for_each_block(since, visit);
      space.for_each_block(since, visit);
    }
  };

  [[nodiscard]] Slot find(std::string_view name, std::string_view space = {}) const;
  const Symbol& operator[](Slot slot) const { return symbols_[slot]; }
  /// One past the highest slot. A free one has no uses.
  [[nodiscard]] Slot end() const { return symbols_.end(); }

  /// Finds or adds it. The caller of a new one must go on to use() it.
  Slot intern(Heap& heap, std::string_view name, std::string_view space = {});
  /// Counts one more use. The caller counts its nodes and links.
  Symbol& use(Heap& heap, Slot slot);
  Symbol& write(Heap& heap, Slot slot) { return symbols_.write(heap, slot); }
  /// The symbol goes with its last use.
  void release(Heap& heap, Slot slot);

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    symbols_.for_each_block(since, visit);
    index_.for_each_block(since, visit);
  }

 private:
  Slot add(Heap& heap, std::string_view name, std::string_view space, Slot plain);
  /// Returns whether that was its last use.
  bool release_one(Heap& heap, Slot slot);

  Slab<Symbol> symbols_;
  SlotIndex index_;
};

}  // namespace ifmap_v1::db
