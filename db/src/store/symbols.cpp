#include "db/src/store/symbols.hpp"

#include "db/src/store/keys.hpp"

namespace ifmap_v1::db {

Slot Symbols::find(std::string_view name, std::string_view space) const {
  return index_.find(hash_of(name, space), [&](Slot slot) {
    const Symbol& symbol = symbols_[slot];
    return symbol.name.view() == name && symbol.space.view() == space;
  });
}

Slot Symbols::intern(Heap& heap, std::string_view name, std::string_view space) {
  if (const Slot known = find(name, space); known != no_slot) return known;
  Slot plain = find(name);
  if (plain == no_slot) plain = add(heap, name, {}, no_slot);
  if (space.empty()) return plain;
  use(heap, plain);
  return add(heap, name, space, plain);
}

Slot Symbols::add(Heap& heap, std::string_view name, std::string_view space, Slot plain) {
  const Slot slot = symbols_.add(heap);
  Symbol& symbol = write(heap, slot);
  symbol.name = Text{heap, name};
  symbol.space = Text{heap, space};
  symbol.plain = plain == no_slot ? slot : plain;
  index_.insert(heap, hash_of(name, space), slot);
  return slot;
}

Symbols::Symbol& Symbols::use(Heap& heap, Slot slot) {
  Symbol& symbol = write(heap, slot);
  ++symbol.uses;
  return symbol;
}

void Symbols::release(Heap& heap, Slot slot) {
  const Slot plain = symbols_[slot].plain;
  if (release_one(heap, slot) && plain != slot) release_one(heap, plain);
}

bool Symbols::release_one(Heap& heap, Slot slot) {
  Symbol& symbol = write(heap, slot);
  if (--symbol.uses > 0) return false;
  index_.erase(heap, hash_of(symbol.name.view(), symbol.space.view()), slot);
  symbol.name.drop(heap);
  symbol.space.drop(heap);
  symbols_.erase(heap, slot);
  return true;
}

}  // namespace ifmap_v1::db
