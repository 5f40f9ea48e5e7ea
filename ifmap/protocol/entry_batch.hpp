#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "ifmap/entry.hpp"

namespace ifmap_v1::protocol {

/// One to a few dozen, which are valid only during the call.
using OnEntries = std::function<void(std::span<const Entry>)>;

/// Entries on their way from the parser to the stage. They are filled in place and used again, with the
/// memory of their strings, so nothing is copied or allocated on the way.
class EntryBatch {
 public:
  static constexpr std::size_t usual_bytes = std::size_t{128} * 1024;

  /// The entry to fill next. It holds what it held in an earlier round.
  Entry& next() {
    if (count_ == entries_.size()) entries_.emplace_back();
    return entries_[count_];
  }
  /// Takes next() in.
  void add(std::size_t bytes_of_texts) {
    if (bytes_of_texts > most_to_keep) large_.push_back(count_);
    ++count_;
    bytes_ += sizeof(Entry) + bytes_of_texts;
  }

  [[nodiscard]] const Entry& last() const { return entries_[count_ - 1]; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool is_full() const { return bytes_ >= usual_bytes; }

  /// Leaves it empty.
  void deliver(const OnEntries& on_entries) {
    constexpr std::size_t group = 24;
    bytes_ = 0;
    const std::span<const Entry> all{entries_.data(), std::exchange(count_, 0)};
    for (std::size_t first = 0; first < all.size(); first += group)
      on_entries(all.subspan(first, std::min(group, all.size() - first)));
    for (const std::size_t large : std::exchange(large_, {})) std::exchange(entries_[large], {});
  }

 private:
  /// A larger entry gives its memory back, or in time every entry would keep room for the largest value.
  static constexpr std::size_t most_to_keep = 4096;

  std::vector<Entry> entries_;
  std::vector<std::size_t> large_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace ifmap_v1::protocol
