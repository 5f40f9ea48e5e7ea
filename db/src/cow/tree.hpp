#pragma once

#include <algorithm>
#include <compare>
#include <span>
#include <type_traits>

#include "db/src/cow/heap.hpp"

namespace ifmap_v1::db {

// Orders that seek no entry.
inline constexpr auto at_the_start = [](const auto& /*entry*/) { return std::strong_ordering::greater; };
inline constexpr auto at_the_end = [](const auto& /*entry*/) { return std::strong_ordering::less; };

/// A sorted set, as a B+ tree the size of one pointer. A copy shares every block, and a write copies only the
/// path to its leaf. A small set is a single block, which grows with it.
///
/// The tree does not know how its entries compare. Each call takes an `order`, which says of an entry
/// whether it is less than, equal to or greater than the one that is sought.
template <class Entry>
class Tree {
  static_assert(std::is_trivially_copyable_v<Entry>);

 public:
  [[nodiscard]] bool empty() const { return root_ == nullptr; }

  /// Some entry that is equal, or null.
  template <class Order>
  [[nodiscard]] const Entry* find(Order order) const {
    if (empty()) return nullptr;
    Block* block = root_;
    while (block->height > 0) block = rows<Child>(block)[child_for(block, order)].block;
    const std::span<Entry> rest = rows<Entry>(block).subspan(entries_before(block, order));
    return !rest.empty() && std::is_eq(order(rest.front())) ? &rest.front() : nullptr;
  }

  /// Visits the entries from the first that is not less, for as long as `goes_on` returns true.
  template <class Order, class Visit>
  void scan(Order order, Visit goes_on) const {
    if (!empty()) scan_below(root_, order, goes_on);
  }

  /// No equal entry may be present. `make` is called last, so what it allocates cannot get lost.
  template <class Order, class Make>
  void insert(Heap& heap, Order order, Make make) {
    if (empty()) root_ = heap.allocate(room_for(1) * sizeof(Entry));
    if (root_->rows == most_rows) add_level(heap);
    insert_below(heap, root_, order, make);
  }

  /// Fills an empty tree.
  void assign(Heap& heap, std::span<const Entry> sorted) {
    for (const Entry& entry : sorted) insert(heap, at_the_end, [&] { return entry; });
  }

  /// The entry must be present. The caller may change all of it that `order` does not read.
  template <class Order>
  Entry& write(Heap& heap, Order order) {
    Block** block = &root_;
    for (; (*block)->height > 0; block = &rows<Child>(*block)[child_for(*block, order)].block)
      heap.own(*block);
    heap.own(*block);
    return rows<Entry>(*block)[entries_before(*block, order)];
  }

  /// The entry must be present.
  template <class Order>
  void erase(Heap& heap, Order order) {
    erase_below(heap, root_, order);
    while (!empty() && heap.owns(root_) && root_->height > 0 && root_->rows == 1)
      heap.drop(std::exchange(root_, rows<Child>(root_).front().block));
  }

  void prefetch() const { fetch_soon(root_, 2); }

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    if (!empty()) visit_blocks(root_, since, visit);
  }

 private:
  static constexpr std::size_t most_rows = 62;

  struct Child {
    Entry first;  ///< Always one that is still in the tree, because `order` may follow its slots and texts.
    Block* block;
  };

  template <class Row>
  static std::span<Row> rows(Block* block) {
    return {block->contents<Row>(), block->rows};
  }
  static Entry first_of(Block* block) {
    return block->height == 0 ? rows<Entry>(block).front() : rows<Child>(block).front().first;
  }
  static std::size_t room_for(std::size_t count) {
    return std::clamp<std::size_t>(count + (count / 3), 4, most_rows);
  }

  template <class Row, class Test>
  static std::size_t count_leading(Block* block, Test passes) {
    const std::span<Row> all = rows<Row>(block);
    return static_cast<std::size_t>(std::ranges::partition_point(all, passes) - all.begin());
  }
  template <class Order>
  static std::size_t entries_before(Block* leaf, Order& order) {
    return count_leading<Entry>(leaf, [&](const Entry& entry) { return std::is_lt(order(entry)); });
  }
  template <class Order>
  static std::size_t child_for(Block* block, Order& order) {
    const auto starts_in_time = [&](const Child& child) { return std::is_lteq(order(child.first)); };
    return std::max<std::size_t>(count_leading<Child>(block, starts_in_time), 1) - 1;
  }

  template <class Row>
  static void own_with_room(Heap& heap, Block*& block, std::size_t count) {
    const std::size_t fitting = room_for(count) * sizeof(Row);
    const bool fits = block->size >= count * sizeof(Row) && block->size <= fitting + (fitting / 4);
    if (!heap.owns(block) || !fits) heap.resize(block, fitting);
  }
  template <class Row>
  static void insert_row(Block* block, std::size_t at, const Row& row) {
    ++block->rows;
    const std::span<Row> rest = rows<Row>(block).subspan(at);
    std::shift_right(rest.begin(), rest.end(), 1);
    rest.front() = row;
  }
  template <class Row>
  static void erase_row(Heap& heap, Block*& block, std::size_t at) {
    const std::span<Row> rest = rows<Row>(block).subspan(at);
    std::shift_left(rest.begin(), rest.end(), 1);
    if (--block->rows == 0) heap.drop(std::exchange(block, nullptr));
  }

  void add_level(Heap& heap) {
    Block* top = heap.allocate(room_for(2) * sizeof(Child));
    top->height = static_cast<std::uint16_t>(root_->height + 1);
    insert_row(top, 0, Child{first_of(root_), root_});
    root_ = top;
  }

  /// Moves the second half of a full child into a new one.
  template <class Row>
  static void split(Heap& heap, Block*& parent, std::size_t at) {
    constexpr std::uint16_t half = most_rows / 2;
    own_with_room<Child>(heap, parent, parent->rows + 1U);
    Block*& left = rows<Child>(parent)[at].block;
    heap.own(left);
    Block* right = heap.allocate(room_for(half) * sizeof(Row));
    std::ranges::copy(rows<Row>(left).subspan(half), right->contents<Row>());
    right->height = left->height;
    right->rows = left->rows = half;
    insert_row(parent, at + 1, Child{first_of(right), right});
    heap.resize(left, half * sizeof(Row));  // If entries come in order, it will get no more.
  }

  /// Moves the child after `at` into that one, if the two together are no more than half full.
  template <class Row>
  static void join_if_small(Heap& heap, Block*& parent, std::size_t at) {
    Block*& left = rows<Child>(parent)[at].block;
    Block* right = rows<Child>(parent)[at + 1].block;
    const std::size_t count = std::size_t{left->rows} + right->rows;
    if (count > most_rows / 2) return;
    own_with_room<Row>(heap, left, count);
    std::ranges::copy(rows<Row>(right), left->contents<Row>() + left->rows);
    left->rows = static_cast<std::uint16_t>(count);
    erase_row<Child>(heap, parent, at + 1);
    heap.drop(right);
  }

  // NOLINTBEGIN(misc-no-recursion): a million entries make four levels
  template <class Order, class Visit>
  static bool scan_below(Block* block, Order& order, Visit& goes_on) {
    if (block->height == 0) {
      const std::span<Entry> rest = rows<Entry>(block).subspan(entries_before(block, order));
      return std::ranges::all_of(rest, [&](const Entry& entry) { return goes_on(entry); });
    }
    const auto starts_earlier = [&](const Child& child) { return std::is_lt(order(child.first)); };
    std::size_t at = std::max<std::size_t>(count_leading<Child>(block, starts_earlier), 1) - 1;
    while (at < block->rows && scan_below(rows<Child>(block)[at].block, order, goes_on)) ++at;
    return at == block->rows;
  }

  /// `block` is not full. Full children are split on the way down, so nothing has to be passed back up.
  template <class Order, class Make>
  static void insert_below(Heap& heap, Block*& block, Order& order, Make& make) {
    if (block->height == 0) {
      own_with_room<Entry>(heap, block, block->rows + 1U);
      const std::size_t at = entries_before(block, order);
      return insert_row<Entry>(block, at, make());
    }
    heap.own(block);
    std::size_t at = child_for(block, order);
    if (rows<Child>(block)[at].block->rows == most_rows) {
      const auto split_child = block->height == 1 ? split<Entry> : split<Child>;
      split_child(heap, block, at);
      at = child_for(block, order);
    }
    Child& child = rows<Child>(block)[at];
    insert_below(heap, child.block, order, make);
    child.first = first_of(child.block);
  }

  /// All that may throw happens on the way down.
  template <class Order>
  static void erase_below(Heap& heap, Block*& block, Order& order) {
    if (block->height == 0) {
      own_with_room<Entry>(heap, block, block->rows);
      return erase_row<Entry>(heap, block, entries_before(block, order));
    }
    heap.own(block);
    if (block->rows > 1) {
      const auto join_children = block->height == 1 ? join_if_small<Entry> : join_if_small<Child>;
      join_children(heap, block, std::max<std::size_t>(child_for(block, order), 1) - 1);
    }
    const std::size_t at = child_for(block, order);
    Child& child = rows<Child>(block)[at];
    erase_below(heap, child.block, order);
    if (child.block == nullptr) return erase_row<Child>(heap, block, at);
    child.first = first_of(child.block);
  }

  template <class Visit>
  static void visit_blocks(Block* block, Epoch since, Visit& visit) {
    if (block->birth < since) return;
    if (block->height == 0) {
      for (const Entry& entry : rows<Entry>(block)) for_each_block_of(entry, since, visit);
    } else {
      for (const Child& child : rows<Child>(block)) visit_blocks(child.block, since, visit);
    }
    visit(block);
  }
  // NOLINTEND(misc-no-recursion)

  Block* root_ = nullptr;
};

}  // namespace ifmap_v1::db
