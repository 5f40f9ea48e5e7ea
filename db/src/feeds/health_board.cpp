#include "db/src/feeds/health_board.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ifmap_v1::db {

HealthBoard::Entry::Entry(std::shared_ptr<HealthBoard> board, std::string name,
                          std::shared_ptr<const Reach> reach)
    : board_{std::move(board)}, name_{std::move(name)}, reach_{std::move(reach)} {
  const std::lock_guard lock{board_->mutex_};
  place_ = board_->entries_.insert(board_->entries_.end(), this);
}

void HealthBoard::Entry::count_error(std::string problem) {
  const std::lock_guard lock{board_->mutex_};
  problem_ = std::move(problem);
  ++errors_;
  ++(reach_ ? board_->subgraph_errors_ : board_->feed_errors_[name_]);
}

void HealthBoard::Entry::set_problem(std::string problem) {
  const std::lock_guard lock{board_->mutex_};
  problem_ = std::move(problem);
}

bool HealthBoard::Entry::wait_until_synced(std::chrono::milliseconds timeout) const {
  std::unique_lock lock{board_->mutex_};
  board_->changed_.wait_for(lock, without_overflow(timeout),
                            [this] { return figures_.synced || board_->have_waits_ended_; });
  return figures_.synced;
}

void HealthBoard::Entry::leave() noexcept {
  const std::lock_guard lock{board_->mutex_};
  if (place_) board_->entries_.erase(*place_);
  place_.reset();
}

void HealthBoard::Entry::add_to(FeedHealth& sum, TimePoint now) const {
  const auto age = [now](Deadline since) { return now - since.value_or(now); };
  ++sum.count;
  sum.synced = sum.synced && figures_.synced;
  sum.backlog += figures_.waiting.size + figures_.in_hand.size;
  sum.lag = std::max({sum.lag, age(figures_.waiting.since), age(figures_.in_hand.since)});
  sum.time_in_call = std::max(sum.time_in_call, age(figures_.call_began));
  sum.failing += figures_.failing;
  if (figures_.failing > 0 && sum.problem.empty()) sum.problem = problem_;
}

Health HealthBoard::health() const {
  Health health;
  const std::lock_guard lock{mutex_};
  const TimePoint now = Clock::now();
  for (const Entry* entry : entries_)
    entry->add_to(entry->reach_ ? health.subgraphs : health.feeds[entry->name_], now);
  for (auto& [name, sum] : health.feeds) {
    if (const auto errors = feed_errors_.find(name); errors != feed_errors_.end())
      sum.errors = errors->second;
  }
  health.subgraphs.errors = subgraph_errors_;
  return health;
}

std::map<std::string, NamedSubgraph> HealthBoard::named_subgraphs() const {
  std::map<std::string, NamedSubgraph> named;
  const std::lock_guard lock{mutex_};
  const TimePoint now = Clock::now();
  for (const Entry* entry : entries_) {
    if (!entry->reach_ || entry->name_.empty()) continue;
    NamedSubgraph& subgraph = named[entry->name_];
    subgraph.reach = entry->reach_;
    entry->add_to(subgraph.health, now);
    subgraph.health.errors += entry->errors_;
  }
  return named;
}

std::shared_ptr<const Reach> HealthBoard::reach_named(std::string_view name) const {
  const std::lock_guard lock{mutex_};
  for (const Entry* entry : std::views::reverse(entries_)) {
    if (entry->reach_ && entry->name_ == name) return entry->reach_;
  }
  return nullptr;
}

void HealthBoard::end_waits() {
  const std::lock_guard lock{mutex_};
  have_waits_ended_ = true;
  changed_.notify_all();
}

}  // namespace ifmap_v1::db
