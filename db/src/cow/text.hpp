#pragma once

#include <algorithm>
#include <string_view>

#include "db/src/cow/heap.hpp"

namespace ifmap_v1::db {

/// An immutable string the size of one pointer. Copies share the bytes, and only drop() lets go of them.
class Text {
 public:
  Text() = default;
  Text(Heap& heap, std::string_view text) {
    if (text.empty()) return;
    block_ = heap.allocate(text.size());
    std::ranges::copy(text, block_->contents<char>());
  }

  void drop(Heap& heap) {
    if (block_ != nullptr) heap.drop(std::exchange(block_, nullptr));
  }

  [[nodiscard]] std::string_view view() const {
    if (block_ == nullptr) return {};
    return {block_->contents<char>(), block_->size};
  }

  void prefetch() const { fetch_soon(block_, 2); }

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    if (block_ != nullptr && block_->birth >= since) visit(block_);
  }

 private:
  Block* block_ = nullptr;
};

}  // namespace ifmap_v1::db
