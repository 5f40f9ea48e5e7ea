#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/http/loop.hpp"
#include "ifmap/relay/src/plan.hpp"

namespace ifmap_v1::relay {

struct Job {
  Order order;
  bool is_done = false;
  std::shared_ptr<const Results> results = {};  ///< Null until then, and if memory has run out.
};

using JobPtr = std::shared_ptr<const Job>;

/// Of a job that is done. Throws Refusal if it has failed, or if they are larger than its search allows.
const std::shared_ptr<const Results>& checked_results(const Job& job);

/// Plans results, away from the thread that serves the connections. There are three lanes, so that nothing
/// quick waits behind a snapshot. Equal orders share one job, so a commit is planned once for all who are up
/// to date.
class Jobs {
 public:
  /// `on_done` runs on `loop` whenever a job has been done.
  Jobs(http::Loop& loop, std::function<void()> on_done);

  /// A job that no one holds any longer is dropped.
  JobPtr start(Order order);

 private:
  struct Lane {
    std::size_t most;  ///< A job that needs a look at more items is passed on to the lane for large ones.
    http::Loop loop = {};
    http::LoopThread thread{loop};
  };

  void assign(const std::weak_ptr<Job>& wanted, Lane& lane);
  void work_on(const std::weak_ptr<Job>& wanted, std::size_t most);
  void finish(const std::weak_ptr<Job>& wanted, const std::shared_ptr<const Results>& results);

  http::Loop* loop_;
  std::function<void()> on_done_;
  std::string stamp_;
  std::vector<std::weak_ptr<Job>> held_;
  Lane large_{SIZE_MAX};
  Lane small_{1000};       ///< Searches, and subscriptions to a part of the graph.
  Lane changes_{100'000};  ///< For subscriptions to the whole graph. Most of its looks are mere comparisons.
};

}  // namespace ifmap_v1::relay
