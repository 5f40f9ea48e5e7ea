#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::db {

/// Numbers the versions of a graph, from 1. A stage writes in epoch 0.
using Epoch = std::uint64_t;

/// The header of a piece of memory that versions share. Only the edit that made it ever writes to it.
///
/// A block points only at blocks that are at least as old, so what an edit has made is found from the roots.
struct Block {
  Epoch birth = 0;
  std::uint32_t size = 0;    ///< Of the contents, in bytes.
  std::uint16_t rows = 0;    ///< In a Tree, how many are in use.
  std::uint16_t height = 0;  ///< Above the leaves of a Tree or a PagedArray.

  template <class T>
  [[nodiscard]] T* contents() {
    return reinterpret_cast<T*>(this + 1);
  }
  template <class T>
  [[nodiscard]] const T* contents() const {
    return reinterpret_cast<const T*>(this + 1);
  }
  /// With the allocator's own header and rounding.
  [[nodiscard]] std::size_t memory() const { return sizeof(Block) + size + 16; }
};

void free_block(Block* block) noexcept;

/// Makes and drops blocks for one writer. It does not know which of them are alive: the structures do.
class Heap {
 public:
  explicit Heap(Epoch epoch) : epoch_{epoch} {}

  [[nodiscard]] Epoch epoch() const { return epoch_; }
  /// Of the blocks that it has made and not dropped.
  [[nodiscard]] std::size_t memory() const { return memory_; }

  /// The contents are not initialised.
  Block* allocate(std::size_t size);
  /// A stage shares nothing, which spares it a read of the header.
  [[nodiscard]] bool owns(const Block* block) const { return epoch_ == 0 || block->birth == epoch_; }
  /// Makes `block` writable, by putting a copy in its place if an older version has it too.
  void own(Block*& block) {
    if (!owns(block)) resize(block, block->size);
  }
  /// Puts a writable copy of this size in its place.
  void resize(Block*& block, std::size_t size);
  /// Frees a block of its own. Any other is retired, because older versions still read it.
  void drop(Block* block);
  /// Drops every block of a structure, and leaves it empty. If it throws, it has done nothing.
  template <class Structure>
  void drop_all(Structure& structure) {
    std::size_t retired = retired_.size();
    const auto count = [&](const Block* block) { retired += owns(block) ? 0U : 1U; };
    structure.for_each_block(0, count);
    if (retired > retired_.capacity()) retired_.reserve(2 * retired);
    const auto drop_one = [this](Block* block) { drop(block); };
    std::exchange(structure, {}).for_each_block(0, drop_one);
  }

  std::vector<Block*> take_retired() { return std::exchange(retired_, {}); }

 private:
  Epoch epoch_;
  std::size_t memory_ = 0;
  std::vector<Block*> retired_;
};

/// Visits the blocks that `value` points at and that were born in `since` or later, each after those that it
/// points at in turn. So `visit` may free them.
template <class T, class Visit>
void for_each_block_of(const T& value, Epoch since, Visit& visit) {
  if constexpr (requires { value.for_each_block(since, visit); }) value.for_each_block(since, visit);
}

/// Asks the processor for `lines` cache lines from `address` on, which need not exist.
void fetch_soon(const void* address, std::size_t lines = 1);

}  // namespace ifmap_v1::db
