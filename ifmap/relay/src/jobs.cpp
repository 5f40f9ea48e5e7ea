#include "ifmap/relay/src/jobs.hpp"

#include <limits>
#include <new>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "ifmap/relay/src/markup.hpp"

namespace ifmap_v1::relay {
namespace {

/// About a millisecond of work.
constexpr std::size_t most_items_at_once = 1000;

}  // namespace

const std::shared_ptr<const Results>& checked_results(const Job& job) {
  if (!job.results) throw Refusal{"SystemError", "the relay is out of memory"};
  const std::optional<std::uint64_t> max_size = job.order.known ? std::nullopt : job.order.search.max_size;
  if (max_size && job.results->size > *max_size) {
    throw Refusal{"SearchResultsTooBig",
                  fmt::format("the results have {} bytes, which is over its max-size", job.results->size)};
  }
  return job.results;
}

Jobs::Jobs(http::Loop& loop, std::function<void()> on_done)
    : loop_{&loop}, on_done_{std::move(on_done)}, stamp_{stamp_for(std::chrono::system_clock::now())} {}

JobPtr Jobs::start(Order order) {
  std::erase_if(held_, [](const std::weak_ptr<Job>& job) { return job.expired(); });
  for (const std::weak_ptr<Job>& held : held_) {
    if (JobPtr job = held.lock(); job && job->order == order) return job;
  }
  const auto job = std::make_shared<Job>(Job{std::move(order)});
  if (std::optional<Results> results = plan(job->order, stamp_, most_items_at_once)) {
    job->results = std::make_shared<const Results>(std::move(*results));
    job->is_done = true;
  } else {
    worker_.post([this, wanted = std::weak_ptr{job}] { work_on(wanted); });
  }
  held_.push_back(job);
  return job;
}

void Jobs::work_on(const std::weak_ptr<Job>& wanted) {
  std::shared_ptr<const Results> results;
  for (bool has_tried = false;; std::this_thread::sleep_for(std::chrono::milliseconds{10})) {
    const std::shared_ptr<Job> job = wanted.lock();
    if (!job) return;
    try {
      if (!std::exchange(has_tried, true)) {
        results = std::make_shared<const Results>(
            plan(job->order, stamp_, std::numeric_limits<std::size_t>::max()).value());
      }
      return loop_->post([this, job, results] {
        job->results = results;
        job->is_done = true;
        on_done_();
      });
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is reported without results
    }
  }
}

}  // namespace ifmap_v1::relay
