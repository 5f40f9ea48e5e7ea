#include "ifmap/relay/src/jobs.hpp"

#include <new>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "ifmap/relay/src/markup.hpp"

namespace ifmap_v1::relay {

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
  const bool asks_for_changes =
      job->order.known && asks_for_everything(job->order.search, *job->order.latest);
  assign(job, asks_for_changes ? changes_ : small_);
  held_.push_back(job);
  return job;
}

void Jobs::assign(const std::weak_ptr<Job>& wanted, Lane& lane) {
  lane.loop.post([this, wanted, most = lane.most] { work_on(wanted, most); });
}

void Jobs::work_on(const std::weak_ptr<Job>& wanted, std::size_t most) {
  try {
    const JobPtr job = wanted.lock();
    if (!job) return;
    std::optional<Results> results = plan(job->order, stamp_, most);
    if (!results) return assign(wanted, large_);
    finish(wanted, std::make_shared<const Results>(std::move(*results)));
  } catch (const std::bad_alloc&) {
    finish(wanted, nullptr);
  }
}

void Jobs::finish(const std::weak_ptr<Job>& wanted, const std::shared_ptr<const Results>& results) {
  // Even to say so takes memory, and a session would wait for ever.
  while (!wanted.expired()) {
    try {
      return loop_->post([this, wanted, results] {
        const std::shared_ptr<Job> job = wanted.lock();
        if (!job) return;
        job->results = results;
        job->is_done = true;
        on_done_();
      });
    } catch (const std::bad_alloc&) {
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
  }
}

}  // namespace ifmap_v1::relay
