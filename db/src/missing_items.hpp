#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <vector>

#include "db/src/store/keys.hpp"

namespace ifmap_v1::db {

/// The visible items that a stage lacks. A byte for each slot makes a lookup cheap, and a list of the slots
/// that have been added lets a small commit skip all the others.
class MissingItems {
 public:
  using CountsByType = std::map<Slot, std::size_t>;

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Equal for equal sets, in whatever order they came about.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  /// By the `type` given to add(). A count may be 0.
  [[nodiscard]] const CountsByType& by_type() const { return by_type_; }
  [[nodiscard]] bool contains(Slot item) const { return item < marks_.size() && marks_[item].missing; }

  void reserve(std::size_t items) {
    marks_.reserve(items);
    listed_.reserve(items);
  }

  void add(Slot item, Slot type) {
    if (contains(item)) return;
    if (item >= marks_.size()) marks_.resize(item + 1);
    if (!marks_[item].listed) listed_.push_back(item);
    marks_[item] = {.missing = true, .listed = true};
    ++by_type_[type];
    ++size_;
    fingerprint_ += scrambled(item);
  }

  void remove(Slot item, Slot type) {
    if (!contains(item)) return;
    marks_[item] = {.listed = true};
    --by_type_[type];
    --size_;
    fingerprint_ -= scrambled(item);
    if (size_ == 0 || listed_.size() > (8 * size_) + 1024) shorten_list();
  }

  /// Visits them for as long as `goes_on` returns true.
  template <class Visit>
  void scan(Visit goes_on) const {
    for (const Slot item : listed_) {
      if (marks_[item].missing && !goes_on(item)) return;
    }
  }

  template <class Visit>
  void for_each(Visit visit) const {
    scan([&](Slot item) {
      visit(item);
      return true;
    });
  }

  void clear() {
    for (const Slot item : listed_) marks_[item] = {};
    listed_ = std::vector<Slot>{};
    by_type_.clear();
    fingerprint_ = size_ = 0;
  }

 private:
  struct Mark {
    bool missing : 1 = false;
    bool listed : 1 = false;
  };

  /// A stage that stands by for months must not keep, or scan, all that it lacked before its snapshot.
  void shorten_list() {
    std::vector<Slot> kept;
    kept.reserve(size_);
    for (const Slot item : listed_) {
      marks_[item].listed = marks_[item].missing;
      if (marks_[item].missing) kept.push_back(item);
    }
    listed_ = std::move(kept);
  }

  std::vector<Mark> marks_;
  std::vector<Slot> listed_;
  CountsByType by_type_;
  std::size_t size_ = 0;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace ifmap_v1::db
