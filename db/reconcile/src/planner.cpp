#include "db/reconcile/src/planner.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace ifmap_v1::reconcile {
namespace {

void note(std::optional<Problem>& problem, const std::string& message, TimePoint now) {
  if (!problem) problem = Problem{.since = now};
  problem->message = message;
  ++problem->attempts;
}

}  // namespace

Planner::Planner(const Options& options, Random::result_type seed)
    : first_backoff_{checked_time(options.retry_delay, "retry delay"),
                     checked_time(std::max(options.retry_delay, options.max_retry_delay),
                                  "longest retry delay")},
      read_interval_{checked_time(options.read_interval, "read interval")},
      max_batch_size_{options.max_batch_size},
      random_{seed},
      read_backoff_{first_backoff_} {
  if (max_batch_size_ == 0) throw std::invalid_argument{"a batch needs room for an operation"};
}

void Planner::desire(Objects objects, Standing standing) {
  desired_ = std::move(objects);
  standing_ = standing;
  difference_.reset();
}

void Planner::lead(std::optional<Token> token) {
  if (role_ == Role::leading && token == token_) return;
  role_ = token ? Role::leading : Role::standby;
  token_ = token.value_or(0);
  attempts_.clear();
  blocked_since_.clear();
  device_problem_.reset();
  read_backoff_ = first_backoff_;
  doubt_the_device();
}

void Planner::doubt_the_device() {
  observed_.reset();
  is_answer_stale_ = true;
  if (!device_problem_) read_due_ = TimePoint::min();
}

Step Planner::next(TimePoint now) {
  if (role_ != Role::leading || !desired_ || !std::holds_alternative<Wait>(in_flight_)) return Wait{};
  is_answer_stale_ = false;
  if (now >= read_due_) return in_flight_ = Read{token_};
  if (!observed_) return Wait{read_due_};
  if (!difference_) compare(now, false);
  return in_flight_ = choose_batch(now);
}

void Planner::compare(TimePoint now, bool is_read_back) {
  const Difference& difference = difference_.emplace(desired_.value(), standing_, observed_.value());
  std::map<std::string, TimePoint> since;
  for (const auto& [key, why] : difference.blocked)
    since[key] = blocked_since_.emplace(key, now).first->second;
  blocked_since_ = std::move(since);

  // A failure of what is no longer to be done is no problem.
  std::set<std::string_view> open;
  for (const Operation& operation : difference.ready) open.insert(operation.key);
  std::erase_if(attempts_, [&](const auto& entry) {
    return (is_read_back || entry.second.problem) && !open.contains(entry.first);
  });
}

Step Planner::choose_batch(TimePoint now) {
  Apply apply{.token = token_};
  const Operation* suspect = nullptr;
  TimePoint wake = read_due_;
  for (const Operation& operation : difference_.value().ready) {
    if (apply.batch.size() == max_batch_size_) break;
    Attempt& attempt = attempts_.try_emplace(operation.key, Attempt{operation, first_backoff_}).first->second;
    if (attempt.operation != operation) attempt = {operation, first_backoff_};
    if (now < attempt.not_before) {
      wake = std::min(wake, attempt.not_before);
    } else if (!attempt.goes_alone) {
      apply.batch.push_back(operation);
    } else if (suspect == nullptr || attempt.not_before < attempts_.at(suspect->key).not_before) {
      suspect = &operation;  // The one that has waited longest, so that slow failures starve no other.
    }
  }
  if (apply.batch.empty() && suspect != nullptr) apply.batch.push_back(*suspect);
  return apply.batch.empty() ? Step{Wait{wake}} : std::move(apply);
}

void Planner::on_read(const Outcome& outcome, Objects found, TimePoint now) {
  const bool has_ended = is_fenced_by(outcome, now);
  in_flight_ = Wait{};
  if (has_ended || is_answer_stale_) return;
  if (outcome) {
    note(device_problem_, outcome->message, now);
    observed_.reset();
    read_due_ = now + read_backoff_.next(random_);
    return;
  }
  device_problem_.reset();
  read_backoff_ = first_backoff_;
  read_due_ = now + read_interval_;
  observed_ = std::move(found);
  compare(now, true);
}

void Planner::on_applied(const Outcome& outcome, TimePoint now) {
  const bool has_ended = is_fenced_by(outcome, now);
  const std::vector<Operation> batch = std::get<Apply>(std::exchange(in_flight_, Wait{})).batch;
  if (has_ended) return;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const auto found = attempts_.find(batch[index].key);
    if (found == attempts_.end()) continue;  // Leadership has changed meanwhile.
    Attempt& attempt = found->second;
    const bool is_to_blame = outcome && (batch.size() == 1 || outcome->culprit == index);
    const bool is_suspect = outcome && outcome->culprit.value_or(batch.size()) >= batch.size();
    attempt.goes_alone = is_to_blame || is_suspect;
    if (is_to_blame || !outcome) attempt.not_before = now + attempt.backoff.next(random_);
    if (attempt.goes_alone) note(attempt.problem, outcome->message, now);
    if (!outcome) attempt.problem.reset();
  }
  if (outcome && !outcome->is_untouched) return doubt_the_device();
  if (!outcome && observed_) record(batch, *observed_);
}

void Planner::record(const std::vector<Operation>& batch, Objects& observed) {
  for (const Operation& operation : batch) {
    if (operation.kind == Operation::Kind::remove) {
      observed.erase(operation.key);
    } else {
      observed[operation.key] = operation.object;
    }
  }
  // What did not fit into a full batch is still ready. Comparing anew for each would take quadratic time.
  if (difference_ && batch.size() == max_batch_size_) {
    std::vector<Operation>& ready = difference_->ready;
    if (ready.size() > batch.size() && std::equal(batch.begin(), batch.end(), ready.begin())) {
      ready.erase(ready.begin(), ready.begin() + std::ssize(batch));
      return;
    }
  }
  difference_.reset();
}

bool Planner::is_fenced_by(const Outcome& outcome, TimePoint now) {
  const Token used = std::holds_alternative<Read>(in_flight_) ? std::get<Read>(in_flight_).token
                                                              : std::get<Apply>(in_flight_).token;
  if (!outcome || !outcome->is_fenced || role_ != Role::leading || used != token_) return false;
  lead(std::nullopt);
  role_ = Role::fenced;
  note(device_problem_, outcome->message, now);
  return true;
}

Status Planner::status() const {
  Status status{.role = role_,
                .is_converged = observed_ && difference_ && difference_->empty(),
                .device = device_problem_};
  for (const auto& [key, attempt] : attempts_) {
    if (attempt.problem) status.problems[key] = *attempt.problem;
  }
  if (!difference_ || role_ != Role::leading) return status;
  for (const auto& [key, why] : difference_->blocked) {
    if (const auto since = blocked_since_.find(key); since != blocked_since_.end())
      status.problems[key] = {why, since->second};
  }
  return status;
}

}  // namespace ifmap_v1::reconcile
