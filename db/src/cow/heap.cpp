#include "db/src/cow/heap.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <stdexcept>

namespace ifmap_v1::db {

void free_block(Block* block) noexcept { ::operator delete(block); }

Block* Heap::allocate(std::size_t size) {
  if (!std::in_range<std::uint32_t>(size)) throw std::length_error{"a name or a value is larger than 4 GiB"};
  auto* block = new (::operator new(sizeof(Block) + size)) Block{epoch_, static_cast<std::uint32_t>(size)};
  memory_ += block->memory();
  return block;
}

void Heap::resize(Block*& block, std::size_t size) {
  Block* copy = allocate(size);
  copy->rows = block->rows;
  copy->height = block->height;
  std::memcpy(copy->contents<char>(), block->contents<char>(), std::min(copy->size, block->size));
  drop(std::exchange(block, copy));
}

void Heap::drop(Block* block) {
  if (!owns(block)) return retired_.push_back(block);
  memory_ -= block->memory();
  free_block(block);
}

void fetch_soon(const void* address, std::size_t lines) {
  // A prefetch beyond the end is harmless, but a pointer to there is not allowed.
  const auto start = std::bit_cast<std::uintptr_t>(address);
  for (std::size_t line = 0; start != 0 && line < lines; ++line)
    __builtin_prefetch(std::bit_cast<const void*>(start + (line * 64)));
  asm volatile("");  // Or GCC finds that the caller has no effect, and drops the call.
}

}  // namespace ifmap_v1::db
