#pragma once

#include <vector>

#include "db/src/feeds/subscriber.hpp"

namespace ifmap_v1::db {

/// What one edit has for its subscribers. Gathering it may fail, and handing it over cannot.
class Offers {
 public:
  /// At most once for each subscriber, which must live until send().
  void add(Subscriber& subscriber, Touches touches) {
    if (touches.empty()) return;
    subscriber.make_room(touches.size());
    offers_.emplace_back(&subscriber, std::move(touches));
  }

  void send(const VersionPtr& before, const VersionPtr& after) noexcept {
    for (auto& [subscriber, touches] : offers_) subscriber->offer(std::move(touches), before, after);
  }

 private:
  std::vector<std::pair<Subscriber*, Touches>> offers_;
};

}  // namespace ifmap_v1::db
