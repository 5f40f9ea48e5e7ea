#pragma once

#include <optional>
#include <vector>

#include "db/internal/access.hpp"
#include "db/src/feeds/touches.hpp"
#include "db/src/versions/versions.hpp"

namespace ifmap_v1::db {

using StandingPtr = std::shared_ptr<const Standing>;

/// What a consumer has yet to hear: the way from the version that it knows to a later one.
struct Backlog {
  VersionPtr before;
  VersionPtr after;
  Touches touches;
  StandingPtr standing = {};  ///< Of `after`.
  bool asks_for_all = false;  ///< Graph::resend() has been called.
};

/// Turns a backlog into changes, in the order that Changes promises. What has been edited back, or has come
/// and gone, is no change.
class ChangeReader {
 public:
  explicit ChangeReader(Backlog backlog) noexcept : backlog_{std::move(backlog)} {}

  /// The changes for the consumer's next call, which may be none. If it throws, it can be called again.
  Changes next(const Consumer& consumer);
  /// At most this many changes are still to be read.
  [[nodiscard]] std::size_t left() const { return backlog_.touches.size() + steps_.size() - next_step_; }

 private:
  /// A node or a link, with its slot in each version. no_slot where it is not in.
  struct Step {
    Touch::Kind kind = Touch::Kind::node;
    bool came_back = false;
    Slot before = no_slot;
    Slot after = no_slot;
  };

  /// The touched properties of one version, as pairs of node and item. Sorted.
  using Properties = std::vector<std::pair<Slot, Slot>>;

  [[nodiscard]] const Store& before() const { return backlog_.before->store(); }
  [[nodiscard]] const Store& after() const { return backlog_.after->store(); }

  void plan();
  [[nodiscard]] std::vector<Step> find_steps() const;
  [[nodiscard]] Slot slot_in_other(const Touch& touch, bool Touch::* is_in_other) const;
  [[nodiscard]] Properties touched_properties(const Store& store, bool Touch::* is_in_store) const;
  [[nodiscard]] NodeKey node_key(const Step& step) const;

  [[nodiscard]] std::optional<Change> read(const Step& step, const Consumer& consumer) const;
  void fill(NodeChange& change, const Step& step, bool only_changed_properties) const;
  void fill(LinkChange& change, const Step& step) const;

  Backlog backlog_;
  std::vector<Step> steps_;
  Properties properties_before_;
  Properties properties_after_;
  std::size_t next_step_ = 0;
};

}  // namespace ifmap_v1::db
