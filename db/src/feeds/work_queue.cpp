#include "ifmap/db/work_queue.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <utility>

#include "db/src/feeds/worker.hpp"

namespace ifmap_v1::db {

/// Runs one task a turn, so that the feeds on the same thread go on meanwhile.
class WorkQueue::Impl : public Worker {
 public:
  using Task = std::function<void()>;

  Impl(GraphState& graph, FeedOptions options) : Worker{graph, std::move(options), nullptr} { show_health(); }

  void add(const std::string& key, Task task) {
    const std::lock_guard lock{jobs_mutex_};
    wake();  // First, so that running out of memory leaves no job without a turn.
    const auto job = line_up(key);
    job->task.swap(task);  // The old one is destroyed after the lock.
    if (!std::exchange(job->is_untried, true)) ++untried_;
    show_health();
  }

 private:
  struct Job;
  using Jobs = std::list<Job>;
  /// By when each is due. A new task is due when it is added, so those run in order.
  using Agenda = std::multimap<TimePoint, Jobs::iterator>;

  struct Job {
    std::string key;
    Backoff backoff;
    TimePoint since = Clock::now();
    Task task = {};
    std::optional<Agenda::iterator> place = {};  ///< Nothing while it runs, unless it has been added again.
    Problem problem = {};                        ///< Of its last try.
    bool is_untried = false;
  };

  Deadline take_turn() override {
    if (is_graph_going()) return {};
    Task task;
    std::unique_lock lock{jobs_mutex_};
    if (is_any_due()) {
      Agenda::node_type place = agenda_.extract(agenda_.begin());
      Job& job = *place.mapped();
      job.place.reset();
      task.swap(job.task);
      lock.unlock();
      Problem problem = call(task, job.problem, job.key);
      if (has_ended()) return {};
      lock.lock();
      conclude(std::move(place), task, std::move(problem));
    }
    if (!is_any_due()) return agenda_.empty() ? Deadline{} : agenda_.begin()->first;
    wake();
    return {};
  }

  void let_go() override {
    // The jobs themselves stay, since a task that has ended its own queue is still known by its key.
    for (Job& job : jobs_) job.task = nullptr;
  }

  // The rest need `jobs_mutex_`.

  [[nodiscard]] bool is_any_due() const { return !agenda_.empty() && agenda_.begin()->first <= Clock::now(); }

  /// Makes the key due now, unless it is already. If it throws, it has changed nothing.
  Jobs::iterator line_up(const std::string& key) {
    Agenda reserved{{Clock::now(), jobs_.end()}};
    auto known = by_key_.find(key);
    if (known == by_key_.end()) {
      Jobs fresh{{key, fresh_backoff()}};
      known = by_key_.emplace(fresh.front().key, fresh.begin()).first;
      jobs_.splice(jobs_.end(), fresh);
    }
    const Jobs::iterator job = known->second;
    if (job->place && (*job->place)->first <= reserved.begin()->first) return job;
    if (job->place) agenda_.erase(*job->place);
    reserved.begin()->second = job;
    job->place = agenda_.insert(reserved.extract(reserved.begin()));
    return job;
  }

  void conclude(Agenda::node_type place, Task& task, Problem problem) {
    const Jobs::iterator job = place.mapped();
    const bool was_added_again = job->place.has_value();
    if (!was_added_again && std::exchange(job->is_untried, false)) --untried_;
    if (job->problem) --failing_;
    job->problem = retries() ? std::move(problem) : std::nullopt;

    if (job->problem) {
      ++failing_;
      if (!was_added_again) {
        job->task.swap(task);
        place.key() = next_try(job->backoff);
        job->place = agenda_.insert(std::move(place));
      }
    } else if (was_added_again) {
      job->backoff.reset();
      job->since = Clock::now();
      jobs_.splice(jobs_.end(), jobs_, job);
    } else {
      by_key_.erase(job->key);
      jobs_.erase(job);
    }
    show_health();
    if (failing_ == 0) return;
    const auto oldest = std::ranges::find_if(jobs_, [](const Job& each) { return each.problem.has_value(); });
    health().set_problem(oldest->problem.value_or(""));
  }

  void show_health() {
    health().update([this](HealthBoard::Figures& figures) {
      figures.waiting = {jobs_.size(), jobs_.empty() ? Deadline{} : jobs_.front().since};
      figures.failing = failing_;
      figures.synced = untried_ == 0;
    });
  }

  std::mutex jobs_mutex_;
  Jobs jobs_;  ///< The oldest first.
  std::map<std::string_view, Jobs::iterator> by_key_;
  Agenda agenda_;
  std::size_t untried_ = 0;
  std::size_t failing_ = 0;
};

WorkQueue::WorkQueue(const Graph& graph, FeedOptions options)
    : impl_{std::make_shared<Impl>(*graph.state_, std::move(options))} {}

WorkQueue::~WorkQueue() { impl_->end(); }

void WorkQueue::add(const std::string& key, std::function<void()> task) { impl_->add(key, std::move(task)); }

}  // namespace ifmap_v1::db
