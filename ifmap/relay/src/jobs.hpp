#pragma once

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

/// Plans results. Small ones are done at once. Large ones go to a thread of their own, so that a snapshot
/// delays no update. Equal orders share one job, so a commit is planned once for all who are up to date.
class Jobs {
 public:
  /// `on_done` runs on `loop` when a job that was not done at once has been.
  Jobs(http::Loop& loop, std::function<void()> on_done);

  /// A job that no one holds any longer is dropped.
  JobPtr start(Order order);

 private:
  void work_on(const std::weak_ptr<Job>& wanted);

  http::Loop* loop_;
  std::function<void()> on_done_;
  std::string stamp_;
  std::vector<std::weak_ptr<Job>> held_;
  http::Loop worker_;
  http::LoopThread worker_thread_{worker_};
};

}  // namespace ifmap_v1::relay
