#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ifmap/names.hpp"
#include "ifmap/source_of_truth.hpp"
#include "tests/simulation/items.hpp"

namespace ifmap_v1::sim {

/// The publisher's database, and the API that answers for it.
class Database final : public SourceOfTruth {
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

  explicit Database(const TimePoint& now) : now_{&now} {}

  [[nodiscard]] const Contents& contents() const { return contents_; }

  [[nodiscard]] bool is_troubled() const { return faults != Faults{}; }
  [[nodiscard]] bool hides(ItemNumber item) const { return faults.is_filtered && item % 3 == 0; }

  /// What it holds now is this generation.
  void seal(std::uint64_t generation);
  [[nodiscard]] const Generation& sealed(std::uint64_t generation) const {
    return generations_.at(generation);
  }
  [[nodiscard]] std::uint64_t last_generation() const {
    return generations_.empty() ? 0 : generations_.rbegin()->first;
  }

  void set(ItemNumber item, Contents::Version version);
  /// Nothing attaches it to the root any longer, so no server has it.
  void detach(ItemNumber item) {
    contents_.set(item, Contents::absent);
    unattached_.set(item, 1);
  }
  /// Without what has been added since this time.
  [[nodiscard]] Contents older_than(TimePoint time) const;
  /// No lag hides what has been added or edited so far.
  void catch_up() {
    std::erase_if(history_, [](const Change& change) { return !change.is_delete; });
  }

  Result<Answer> which_exist(std::span<const db::Item> items, const db::View& graph,
                             const std::stop_token& stop) override;
  Result<std::vector<db::Item>> what_is_lacking(std::span<const db::NodeIdentity> nodes, std::size_t most,
                                                const std::stop_token& stop) override;
  Result<std::vector<Currency>> which_are_current(std::span<const db::Item> items, const db::View& graph,
                                                  const std::stop_token& stop) override;
  Result<Comparison> compare(const db::View& graph, std::size_t most, const std::stop_token& stop) override;
  Result<> probe(const db::View& graph, const std::stop_token& stop) override;

  // NOLINTBEGIN(*-non-private-member-variables-in-classes): scripts set them freely
  Faults faults;
  Shape shape;
  // NOLINTEND(*-non-private-member-variables-in-classes)

 private:
  struct Change {
    ItemNumber item;
    Contents::Version before;
    bool is_delete;
    TimePoint at;
  };

  /// With its lags.
  [[nodiscard]] Contents known() const;
  [[nodiscard]] std::optional<Error> failure(std::span<const db::Item> items = {}) const;

  const TimePoint* now_;
  Contents contents_;
  Contents unattached_;
  std::vector<Change> history_;
  std::map<std::uint64_t, Generation> generations_;
};

}  // namespace ifmap_v1::sim
