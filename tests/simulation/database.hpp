#pragma once

#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "ifmap/names.hpp"
#include "ifmap/source_of_truth.hpp"
#include "tests/simulation/items.hpp"

namespace ifmap_v1::sim {

/// The publisher's database, and the API that answers for it.
class Database {
 public:
  struct Faults {
    bool is_down = false;
    bool is_filtered = false;              ///< It cannot tell of every third item.
    std::optional<ItemNumber> fatal_item;  ///< A question that includes it fails.
    Duration answer_time{};
    Duration lag{};             ///< It answers as of so long ago.
    Duration lag_of_deletes{};  ///< It still has what was deleted within this time.

    bool operator==(const Faults&) const = default;
  };

  struct Generation {
    Contents contents;
    db::Digest digest;
  };

  [[nodiscard]] const Contents& contents() const { return contents_; }

  [[nodiscard]] bool is_troubled() const { return faults != Faults{}; }

  /// What it holds now is this generation.
  void seal(std::uint64_t generation) {
    Generation next = generations_.empty() ? Generation{} : generations_.rbegin()->second;
    for (ItemNumber item = root_item; item < std::max(next.contents.end(), contents_.end()); ++item) {
      if (next.contents[item] == contents_[item]) continue;
      if (next.contents[item] != Contents::absent)
        next.digest -= db::Digest::of(item_of(item, next.contents[item], shape));
      if (contents_[item] != Contents::absent)
        next.digest += db::Digest::of(item_of(item, contents_[item], shape));
    }
    generations_[generation] = {contents_, next.digest};
  }
  [[nodiscard]] const Generation& sealed(std::uint64_t generation) const {
    return generations_.at(generation);
  }
  [[nodiscard]] std::uint64_t last_generation() const {
    return generations_.empty() ? 0 : generations_.rbegin()->first;
  }

  void set(ItemNumber item, Contents::Version version, TimePoint now) {
    const bool existed = contents_[item] != Contents::absent;
    if (existed != (version != Contents::absent)) history_.push_back({item, !existed, now});
    contents_.set(item, version);
  }
  /// Nothing attaches it to the root any longer, so no server has it.
  void detach(ItemNumber item) {
    contents_.set(item, Contents::absent);
    unattached_.set(item, 1);
  }
  /// Without what has been added since this time.
  [[nodiscard]] Contents older_than(TimePoint time) const {
    Contents old = contents_;
    for (const Change& change : history_) {
      if (change.at > time) old.set(change.item, Contents::absent);
    }
    return old;
  }
  /// No lag hides what has been added so far.
  void catch_up() {
    std::erase_if(history_, [](const Change& change) { return change.is_addition; });
  }

  [[nodiscard]] Result<> probe() const {
    return faults.is_down ? Result<>{Error{Cause::unreachable, "it is down"}} : Result<>{};
  }

  [[nodiscard]] Result<SourceOfTruth::Answer> which_exist(std::span<const db::Item> items,
                                                          TimePoint now) const {
    if (faults.is_down) return Error{Cause::unreachable, "it is down"};
    const Contents known = known_at(now);
    SourceOfTruth::Answer answer{.doubt = "it is filtered"};
    for (const db::Item& each : items) {
      const ItemNumber item = number_of(each);
      if (item == faults.fatal_item) return Error{Cause::bad_reply, "it has choked"};
      Existence existence = unattached_[item] != Contents::absent ? Existence::unattached : Existence::gone;
      if (shape.bag.contains(item) ? known.count(shape.bag) > 0 : known.has(item))
        existence = Existence::exists;
      answer.items.push_back(faults.is_filtered && item % 3 == 0 ? Existence::unknown : existence);
    }
    return answer;
  }

  [[nodiscard]] Result<std::vector<db::Item>> what_is_lacking(std::span<const db::NodeIdentity> nodes,
                                                              std::size_t most, TimePoint now) const {
    if (faults.is_down || faults.is_filtered)
      return Error{Cause::unreachable, faults.is_down ? "it is down" : "it is filtered"};
    Contents left = known_at(now);
    for (const db::NodeIdentity& node : nodes) {
      if (node.id != config_root()) left.set(std::stoull(node.id.name), Contents::absent);
    }
    std::vector<db::Item> lacking;
    for (ItemNumber item = root_item + 1; item < left.end() && lacking.size() < most; ++item) {
      if (left.has(item) && !shape.bag.contains(item)) lacking.push_back(item_of(item, left[item], shape));
    }
    return lacking;
  }

  // NOLINTBEGIN(*-non-private-member-variables-in-classes): scripts set them freely
  Faults faults;
  Shape shape;
  // NOLINTEND(*-non-private-member-variables-in-classes)

 private:
  struct Change {
    ItemNumber item;
    bool is_addition;
    TimePoint at;
  };

  [[nodiscard]] Contents known_at(TimePoint now) const {
    Contents known = contents_;
    for (const Change& change : history_ | std::views::reverse) {
      const Duration lag = change.is_addition ? faults.lag : std::max(faults.lag, faults.lag_of_deletes);
      if (change.at + lag > now) known.set(change.item, change.is_addition ? Contents::absent : 1);
    }
    return known;
  }

  Contents contents_;
  Contents unattached_;
  std::vector<Change> history_;
  std::map<std::uint64_t, Generation> generations_;
};

}  // namespace ifmap_v1::sim
