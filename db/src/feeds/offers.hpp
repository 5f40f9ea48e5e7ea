#pragma once

#include <vector>

#include "db/src/feeds/subscriber.hpp"

namespace ifmap_v1::db {

/// What one edit has for its subscribers. Gathering it may fail, and handing it over cannot.
class Offers {
 public:
  /// That the graph is now confirmed is news even to a subscriber that gets no change.
  explicit Offers(bool confirms) : confirms_{confirms} {}

  [[nodiscard]] bool is_for_everyone() const { return confirms_; }

  /// At most once for each subscriber, which must live until send().
  void add(Subscriber& subscriber, Touches touches) {
    if (touches.empty() && !confirms_) return;
    subscriber.make_room(touches.size());
    offers_.emplace_back(&subscriber, std::move(touches));
  }

  void send(const VersionPtr& before, const VersionPtr& after, const StandingPtr& standing) noexcept {
    for (auto& [subscriber, touches] : offers_)
      subscriber->offer({before, after, std::move(touches), standing});
  }

 private:
  bool confirms_;
  std::vector<std::pair<Subscriber*, Touches>> offers_;
};

}  // namespace ifmap_v1::db
