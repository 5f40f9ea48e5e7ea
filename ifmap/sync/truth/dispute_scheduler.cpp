#include "ifmap/sync/truth/dispute_scheduler.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace ifmap_v1::sync {
namespace {

/// Not a server from which the graph takes nothing, nor a standby that is only a moment ahead or behind.
bool is_worth_asking_about(const Session& session) {
  return session.is_standby() ? session.lasting_differences() > 0 : session.doubts().has_value();
}

Deadline deletes_due(const Session& session) {
  return is_worth_asking_about(session) ? session.inquiry().due(session.disputes()) : std::nullopt;
}

Deadline values_due(const Session& session) {
  return is_worth_asking_about(session) ? session.value_inquiry().due(session.disputes()) : std::nullopt;
}

TimePoint last_asked_about(const Session& session) {
  return std::max(session.inquiry().asked_at(), session.value_inquiry().asked_at());
}

std::string doubt_in(const Result<Reply>& reply) {
  const auto* answer = reply ? std::get_if<SourceOfTruth::Answer>(&reply.value()) : nullptr;
  if (answer == nullptr || std::ranges::count(answer->items, Existence::unknown) == 0) return {};
  return answer->doubt.empty() ? "it gives no reason" : answer->doubt;
}

}  // namespace

bool DisputeScheduler::has_something_to_ask() const {
  return queue_.open() || std::ranges::any_of(roster_->sessions(), [](const Session& session) {
           return session.has_snapshot() && earliest(deletes_due(session), values_due(session));
         });
}

void DisputeScheduler::ask_when_due(TimePoint now) {
  if (queue_.open() || ask_what_is_urgent(now)) return;
  // The session that has waited longest comes first, so that none is starved by another's rounds.
  Session* next = nullptr;
  for (Session& session : roster_->sessions()) {
    const Deadline due =
        session.is_whole() ? earliest(deletes_due(session), values_due(session)) : std::nullopt;
    if (due > now) actions_->wake_at(due);
    if (due && *due <= now && (next == nullptr || last_asked_about(session) < last_asked_about(*next)))
      next = &session;
  }
  if (next == nullptr) return queue_.rest();
  if (!queue_.has_its_turn(now)) return;

  const auto is_due = [now](Deadline due) { return due && *due <= now; };
  const bool have_values_waited_longer = next->value_inquiry().asked_at() < next->inquiry().asked_at();
  if (is_due(deletes_due(*next)) && !(is_due(values_due(*next)) && have_values_waited_longer))
    return ask_which_exist(*next, now);
  ask_which_are_current(*next, now);
}

bool DisputeScheduler::ask_what_is_urgent(TimePoint now) {
  for (Session& session : roster_->sessions()) {
    if (!session.is_whole() || !is_worth_asking_about(session)) continue;
    if (!session.is_standby() && session.inquiry().has_an_urgent_question(session.disputes())) {
      ask_which_exist(session, now);
    } else if (session.value_inquiry().has_an_urgent_question(session.disputes())) {
      ask_which_are_current(session, now);
    }
    if (queue_.open()) return true;
  }
  return false;
}

void DisputeScheduler::ask_which_exist(Session& session, TimePoint now) {
  const Batch items = session.inquiry().take_question(session.disputes(), now);
  queue_.ask({.question = WhichExist{items}}, session.id(),
             fmt::format("whether {} of the {} items that {} lacks exist", items->size(),
                         session.stage().difference().deleted, session.server()),
             now);
}

void DisputeScheduler::ask_which_are_current(Session& session, TimePoint now) {
  const Batch items = session.value_inquiry().take_question(session.disputes(), now, queue_.random());
  if (items == nullptr) return actions_->wake_at(now);
  queue_.ask({.question = WhichAreCurrent{items}}, session.id(),
             fmt::format("whether {} values of {} are current", items->size(), session.server()), now);
}

void DisputeScheduler::on_reply(Result<Reply> reply, TimePoint now) {
  if (reply && now >= queue_.open().value().asked_at + answer_lifetime)
    reply = Error{Cause::unreachable, "it has taken a minute, and what it says may no longer be true"};
  const QuestionQueue::Open question = queue_.close(reply, doubt_in(reply), now);
  Session* session = roster_->find(question.session.value());
  if (session == nullptr) return;
  roster_->on_news(now);

  const TimePoint heard_until = question.asked_at - policy_->quiet_period;
  if (session->inquiry().open_question()) {
    session->on_truth_problem(queue_.problem());
    on_existence(*session,
                 reply ? std::get<SourceOfTruth::Answer>(reply.value()).items : std::vector<Existence>{},
                 heard_until, now);
  } else if (session->value_inquiry().is_asking() && reply) {
    session->value_inquiry().on_answers(std::get<std::vector<Currency>>(reply.value()), session->disputes(),
                                        session->baseline().history(), heard_until, now);
    if (!deletes_due(*session)) queue_.reset_backoff();
  } else if (session->value_inquiry().is_asking()) {
    session->value_inquiry().on_failure(now);
  }
}

void DisputeScheduler::on_existence(Session& session, std::vector<Existence> words, TimePoint heard_until,
                                    TimePoint now) {
  // "Gone" may mean "not there yet" for an item that the graph has only just had, unless its server agrees.
  for (std::size_t index = 0; index < words.size(); ++index) {
    const db::Item& item = (*session.inquiry().open_question())[index];
    const db::SyncStage& stage = session.stage();
    if (words[index] == Existence::gone && stage.absence_of(item) != db::Absence::live &&
        session.baseline().history().was_written_since(stage.trait_of(item), heard_until))
      words[index] = Existence::unknown;
  }
  // By whole rounds, or one good batch before a bad one would undo the backoff each time.
  if (session.inquiry().on_answers(words, session.disputes(), now, queue_.random())) queue_.reset_backoff();
}

}  // namespace ifmap_v1::sync
