#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <span>
#include <type_traits>

#include "db/src/cow/heap.hpp"

namespace ifmap_v1::db {

/// An array in pages, under a shallow tree of directories. A copy shares them all, and a write copies only
/// its own page and the directories above it: at a million records, three blocks of 2 KB.
template <class T>
class PagedArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  const T& operator[](std::size_t index) const {
    const Block* page = page_of(index);
    return page->contents<T>()[index % per_page];
  }

  /// Visits the indexes of either array, but for those on pages that both share, while `goes_on` returns
  /// true.
  template <class Visit>
  void scan_unshared(const PagedArray& other, Visit goes_on) const {
    const auto [shorter, longer] = std::minmax(size_, other.size_);
    for (std::size_t first = 0; first < longer; first += per_page) {
      if (first < shorter && page_of(first) == other.page_of(first)) continue;
      for (std::size_t index = first; index < std::min(first + per_page, longer); ++index) {
        if (!goes_on(index)) return;
      }
    }
  }

  /// The reference lasts as long as the heap's edit.
  T& write(Heap& heap, std::size_t index) {
    Block** block = &root_;
    for (unsigned height = height_; height > 0; --height) {
      own_or_make<Block*>(heap, *block, height);
      block = &(*block)->contents<Block*>()[branch(index, height)];
    }
    own_or_make<T>(heap, *block, 0);
    return (*block)->contents<T>()[index % per_page];
  }

  /// The new elements have their default value.
  void grow_to(Heap& heap, std::size_t size) {
    while (size_ < size) {
      if (size_ == per_page << (height_ * directory_bits)) add_level(heap);
      if (size_ % per_page == 0) write(heap, size_);
      size_ = std::min(size, ((size_ / per_page) + 1) * per_page);
    }
  }

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    visit_blocks(root_, since, visit);
  }

 private:
  static constexpr std::size_t page_size = 2048;
  static constexpr std::size_t per_page = std::bit_floor(page_size / sizeof(T));
  static constexpr unsigned directory_bits = 8;
  static constexpr std::size_t per_directory = std::size_t{1} << directory_bits;

  static std::size_t branch(std::size_t index, unsigned height) {
    return ((index / per_page) >> ((height - 1) * directory_bits)) % per_directory;
  }

  [[nodiscard]] const Block* page_of(std::size_t index) const {
    const Block* block = root_;
    for (unsigned height = height_; height > 0; --height)
      block = block->contents<Block*>()[branch(index, height)];
    return block;
  }

  template <class Row>
  static void own_or_make(Heap& heap, Block*& block, unsigned height) {
    if (block != nullptr) return heap.own(block);
    const std::size_t rows = height == 0 ? per_page : per_directory;
    block = heap.allocate(sizeof(std::array<Row, 1>) * rows);
    block->height = static_cast<std::uint16_t>(height);
    std::uninitialized_value_construct_n(block->contents<Row>(), rows);
  }

  void add_level(Heap& heap) {
    Block* directory = nullptr;
    own_or_make<Block*>(heap, directory, height_ + 1);
    *directory->contents<Block*>() = std::exchange(root_, directory);
    ++height_;
  }

  template <class Visit>
  static void visit_blocks(Block* block, Epoch since, Visit& visit) {  // NOLINT(misc-no-recursion): shallow
    if (block == nullptr || block->birth < since) return;
    if (block->height == 0) {
      for (const T& element : std::span{block->contents<T>(), per_page})
        for_each_block_of(element, since, visit);
    } else {
      for (Block* child : std::span{block->contents<Block*>(), per_directory})
        visit_blocks(child, since, visit);
    }
    visit(block);
  }

  Block* root_ = nullptr;
  std::size_t size_ = 0;
  unsigned height_ = 0;
};

}  // namespace ifmap_v1::db
