#include "ifmap/sync/schedule/truth_scheduler.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/escape.hpp"

namespace ifmap_v1::sync {
namespace {

using namespace std::chrono_literals;

/// With its jitter, it keeps to a question a minute at least.
constexpr Duration longest_delay = 36s;

std::string no_answer(const Error& error) {
  return "the source of truth gives no answer: " + printable(error.message);
}

Deadline initial_check_due(const Session& session) {
  const bool is_worth_asking =
      !session.baseline().is_confirmed() && !session.is_bare_root() && !session.lacks_much();
  return is_worth_asking || (session.digest().is_met() && !session.baseline().is_confirmed())
             ? session.initial_check().due()
             : std::nullopt;
}

/// Nothing is asked about a server from which the graph takes nothing, apart from whether it will do for a
/// start.
Deadline inquiry_due(const Session& session) {
  return session.doubts() ? session.inquiry().due(session.disputes()) : std::nullopt;
}

}  // namespace

TruthScheduler::TruthScheduler(const Policy& policy, Roster& roster, Actions& actions,
                               Random::result_type seed)
    : policy_{&policy},
      roster_{&roster},
      actions_{&actions},
      random_{seed},
      delays_{std::min(2 * policy.retry_delay, longest_delay), longest_delay} {}

void TruthScheduler::ask_when_due(TimePoint now) {
  if (question_) return;
  // The session that has waited longest comes first, so that none is starved by another's rounds.
  Session* next = nullptr;
  for (Session& session : roster_->sessions()) {
    if (session.is_standby() || !session.is_whole()) continue;
    if (session.is_source() && session.doubts() &&
        session.inquiry().has_an_urgent_question(session.disputes()))
      return ask(session, false, now);
    const Deadline due = earliest(inquiry_due(session), initial_check_due(session));
    if (due > now) actions_->wake_at(due);
    if (due && *due <= now && (next == nullptr || session.asked_at() < next->asked_at())) next = &session;
  }
  if (next == nullptr) return due_.reset();

  if (!due_) due_ = now + up_to(policy_->retry_delay, random_);
  if (now < std::max(*due_, not_before_)) return actions_->wake_at(std::max(*due_, not_before_));
  const auto is_due = [now](Deadline due) { return due && *due <= now; };
  const bool has_waited_longer = next->initial_check().asked_at() <= next->inquiry().asked_at();
  ask(*next, is_due(initial_check_due(*next)) && (has_waited_longer || !is_due(inquiry_due(*next))), now);
}

void TruthScheduler::ask(Session& session, bool is_about_the_start, TimePoint now) {
  Question& question = question_.emplace(Question{actions_->new_id(), session.id()});
  status_.last_asked = now;
  ++status_.questions;
  if (is_about_the_start) {
    status_.question = "what " + session.server() + " lacks";
    return actions_->add(AskWhatIsLacking{question.id,
                                          session.initial_check().take_question(session.stage(), now),
                                          InitialCheck::most_lacking});
  }
  const Inquiry::Batch items = session.inquiry().take_question(session.disputes(), now);
  question.items = items->size();
  status_.question = fmt::format("whether {} of the {} items that {} lacks exist", items->size(),
                                 session.stage().difference().deleted, session.server());
  actions_->add(AskWhichExist{question.id, items});
}

void TruthScheduler::on_existence(SessionId id, Result<SourceOfTruth::Answer> answer, TimePoint now) {
  if (!question_ || question_->id != id) return;
  const TimePoint asked_at = status_.last_asked.value();
  if (answer && answer->items.size() != question_->items)
    answer = Error{Cause::bad_reply, "it has answered for another number of items"};
  if (answer && now >= asked_at + answer_lifetime)
    answer = Error{Cause::unreachable, "it has taken a minute, and what it says may no longer be true"};
  std::vector<Existence> words = answer ? std::move(answer->items) : std::vector<Existence>{};
  const bool has_doubts = std::ranges::count(words, Existence::unknown) > 0;
  Session* session =
      close_question(answer ? std::nullopt : std::optional{answer.error()},
                     has_doubts ? "the source of truth cannot tell: " + printable(answer->doubt) : "", now);
  if (session == nullptr || !session->inquiry().open_question()) return;

  // "Gone" may mean "not there yet" for an item that the graph has only just had, unless its server agrees.
  for (std::size_t index = 0; index < words.size(); ++index) {
    const db::Item& item = (*session->inquiry().open_question())[index];
    const db::SyncStage& stage = session->stage();
    if (words[index] == Existence::gone && stage.absence_of(item) != db::Absence::live &&
        session->baseline().history().was_written_since(stage.trait_of(item),
                                                        asked_at - policy_->quiet_period))
      words[index] = Existence::unknown;
  }
  // By whole rounds, or one good batch before a bad one would undo the backoff each time.
  if (session->inquiry().on_answers(words, session->disputes(), now, random_)) delays_.reset();
}

void TruthScheduler::on_lacking(SessionId id, Result<std::vector<db::Item>> answer, TimePoint now) {
  if (!question_ || question_->id != id) return;
  Session* session = close_question(answer ? std::nullopt : std::optional{answer.error()}, "", now);
  if (session == nullptr || !session->initial_check().is_asking()) return;

  InitialCheck& check = session->initial_check();
  if (!answer) return check.on_failure();
  check.on_answer(std::move(answer).value(), session->baseline().excuses().lacking,
                  now + repeat_interval(random_));
  if (session->is_whole()) check.observe(session->stage());
  // It may go on naming only what the server has, and each such question lists every object.
  if (check.due() == TimePoint{}) return back_off(now);
  delays_.reset();
}

void TruthScheduler::on_probe(const Result<>& outcome) {
  const bool is_back = outcome && has_a_probe_failed_;
  if (is_back) not_before_ = {};
  has_a_probe_failed_ = !outcome;
  // The problem of a question stands for as long as there is something to ask.
  const auto has_a_question = [](const Session& session) {
    return !session.is_standby() && session.has_snapshot() &&
           earliest(inquiry_due(session), initial_check_due(session));
  };
  if (question_ || (outcome && !is_back && std::ranges::any_of(roster_->sessions(), has_a_question))) return;
  note_problem(outcome ? "" : no_answer(outcome.error()));
}

Session* TruthScheduler::close_question(const std::optional<Error>& failure, const std::string& doubt,
                                        TimePoint now) {
  Session* session = roster_->find(question_.value().session);
  abandon_question();
  failure_ = failure;
  note_problem(failure ? no_answer(*failure) : doubt);
  // The pause grows with the time that the answer took, so a busy server is asked less often.
  due_ = now;
  not_before_ = now + up_to(std::min(now - status_.last_asked.value(), longest_delay), random_);
  if (failure) back_off(now);
  if (session != nullptr) session->on_truth_problem(status_.problem);
  return session;
}

void TruthScheduler::abandon_question() {
  question_.reset();
  status_.question.clear();
}

void TruthScheduler::note_problem(const std::string& problem) {
  if (!problem.empty()) ++status_.failures;
  if (std::exchange(status_.problem, problem) != problem && !problem.empty()) actions_->warn(problem);
}

}  // namespace ifmap_v1::sync
