#pragma once

#include <deque>

#include "ifmap/publisher/actions.hpp"
#include "ifmap/publisher/server_copy.hpp"

namespace ifmap_v1::publisher {

/// The requests that close the gap between a server and its goal, made one at a time.
///
/// Updates come before deletes, so a client that ignores markers never has less than both states have. The
/// exception is a bag that loses a value: IF-MAP can only delete all of it, and add the rest again.
class Round {
 public:
  Round(ServerCopy& copy, std::size_t request_size)
      : copy_{&copy}, request_size_{request_size}, gap_{copy.mirror().gap()} {}

  [[nodiscard]] bool has_more();
  /// Only after has_more() has returned true.
  Publish next();

  [[nodiscard]] bool rewrites_a_bag() const { return !gap_.overfull.empty(); }

 private:
  enum class Phase : std::uint8_t { writing, emptying_bags, refilling_bags, deleting };

  [[nodiscard]] const db::Pinned::Places& places() const;
  std::vector<db::Item> items_for(db::Pinned::Place place);

  ServerCopy* copy_;
  std::size_t request_size_;
  db::Mirror::Gap gap_;
  Phase phase_ = Phase::writing;
  std::size_t next_place_ = 0;
  std::deque<db::Item> ready_;  ///< The rest of the last place.
};

}  // namespace ifmap_v1::publisher
