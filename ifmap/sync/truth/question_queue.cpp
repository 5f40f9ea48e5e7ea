#include "ifmap/sync/truth/question_queue.hpp"

#include <algorithm>
#include <utility>

#include "base/escape.hpp"

namespace ifmap_v1::sync {
namespace {

/// With its jitter, it keeps to a question a minute at least.
constexpr Duration longest_delay = std::chrono::seconds{36};

}  // namespace

std::string no_answer(const Error& error) {
  return "the source of truth gives no answer: " + printable(error.message);
}

QuestionQueue::QuestionQueue(const Policy& policy, Actions& actions, Random::result_type seed)
    : longest_first_delay_{policy.retry_delay},
      actions_{&actions},
      random_{seed},
      delays_{std::min(2 * policy.retry_delay, longest_delay), longest_delay} {}

bool QuestionQueue::has_its_turn(TimePoint now) {
  if (!first_at_) first_at_ = now + up_to(longest_first_delay_, random_);
  const TimePoint turn = std::max(*first_at_, not_before_);
  if (now < turn) actions_->wake_at(turn);
  return now >= turn;
}

void QuestionQueue::ask(Ask action, std::optional<SessionId> session, std::string text, TimePoint now) {
  action.id = actions_->new_id();
  open_ = {action.id, session, now, std::move(text)};
  last_asked_ = now;
  ++questions_;
  actions_->add(std::move(action));
}

QuestionQueue::Open QuestionQueue::close(const Result<Reply>& reply, const std::string& doubt,
                                         TimePoint now) {
  Open closed = std::exchange(open_, std::nullopt).value();
  failure_ = reply ? std::nullopt : std::optional{reply.error()};
  problem_ = doubt.empty() ? "" : "the source of truth cannot tell: " + printable(doubt);
  if (failure_) problem_ = no_answer(*failure_);
  if (!problem_.empty()) ++problems_;
  // The pause grows with the time that the answer took, so a busy server is asked less often.
  first_at_ = now;
  not_before_ = now + up_to(std::min(now - closed.asked_at, longest_delay), random_);
  if (failure_) back_off(now);
  return closed;
}

void QuestionQueue::on_recovery() {
  not_before_ = {};
  if (failure_) problem_.clear();
}

}  // namespace ifmap_v1::sync
