#include "ifmap/sync/inquirer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/escape.hpp"

namespace ifmap_v1::sync {
namespace {

using namespace std::chrono_literals;

// With their jitter, both keep to a question a minute at least.
constexpr Duration longest_question_delay = 36s;
constexpr Duration shortest_repeat_interval = 28s;

std::string no_answer(const Error& error) {
  return "the source of truth gives no answer: " + printable(error.message);
}

/// Empty if it has told of every item.
std::string doubt_of(const SourceOfTruth::Answer& answer) {
  if (std::ranges::count(answer.items, Existence::unknown) == 0) return {};
  return "the source of truth cannot tell: " + printable(answer.doubt);
}

void doubt_new_items(SourceOfTruth::Answer& answer, const std::vector<bool>& is_new) {
  for (std::size_t index = 0; index < is_new.size(); ++index) {
    if (is_new[index] && answer.items[index] == Existence::gone) answer.items[index] = Existence::unknown;
  }
}

}  // namespace

Inquirer::Inquirer(const Policy& policy, Random::result_type seed)
    : policy_{&policy},
      random_{seed},
      delays_{std::min(2 * policy.retry_delay, longest_question_delay), longest_question_delay},
      recent_writes_{policy.quiet_period} {}

// Questions

void Inquirer::ask_when_due(Sessions& sessions, TimePoint now, Agenda& agenda) {
  if (question_) return;
  if (now < recheck_at_) agenda.wake_at(recheck_at_);
  for (const Session& session : sessions) {
    const TimePoint repeats_at = session.candidate().census().repeats_at();
    if (now < repeats_at) agenda.wake_at(repeats_at);
  }
  const auto wants = [&](const Session& session) { return has_a_question(session.candidate(), now); };
  if (std::ranges::none_of(sessions, wants)) return due_.reset();

  if (!due_) due_ = std::max(not_before_, now + up_to(policy_->retry_delay, random_));
  if (now < *due_) return agenda.wake_at(due_);
  for (Session& session : sessions) {
    if (wants(session) && session.candidate().is_whole()) return ask(session, now, agenda);
  }
}

bool Inquirer::has_a_question(const Candidate& candidate, TimePoint now) const {
  return candidate.audit().has_a_question() || candidate.census().has_a_question(now) ||
         (candidate.is_followed() && candidate.stage().kept() > 0 && now >= recheck_at_);
}

void Inquirer::ask(Session& session, TimePoint now, Agenda& agenda) {
  Candidate& candidate = session.candidate();
  Question& question = question_.emplace(Question{agenda.new_id(), session.id()});
  status_.last_asked = now;
  ++status_.questions;

  if (candidate.visible_items() == 0) {
    status_.question = "what " + session.server() + " lacks";
    Census::Nodes nodes = candidate.census().take_question(candidate.stage());
    return agenda.add(AskWhatIsLacking{question.id, std::move(nodes), Census::most_lacking});
  }

  if (candidate.is_followed()) candidate.audit().set_need(Need::each_item);
  const Audit::Batch items = candidate.audit().take_question(candidate.stage(), now);
  recent_writes_.forget_old(now);
  for (const db::Item& item : *items) question.is_new.push_back(recent_writes_.contains(item));
  status_.question = fmt::format("whether {} of the {} items that {} lacks exist", items->size(),
                                 candidate.missing() + candidate.stage().kept(), session.server());
  agenda.add(AskWhichExist{question.id, items});
}

// Answers

void Inquirer::on_existence(SessionId id, Result<SourceOfTruth::Answer> answer, Sessions& sessions,
                            TimePoint now, Agenda& agenda) {
  if (!question_ || question_->id != id) return;
  const std::vector<bool> is_new = std::move(question_->is_new);
  Candidate* candidate = close_question(sessions, now);
  if (answer && answer->items.size() != is_new.size())
    answer = Error{Cause::bad_reply, "it has answered for another number of items"};
  if (answer && now >= status_.last_asked.value() + answer_lifetime)
    answer = Error{Cause::unreachable, "it has taken a minute, and what it says may no longer be true"};
  failure_ = answer ? std::nullopt : std::optional{answer.error()};

  note_problem(answer ? doubt_of(answer.value()) : no_answer(answer.error()), agenda);
  if (!answer) back_off(now);
  if (candidate == nullptr || !candidate->audit().is_asking()) return;

  Audit& audit = candidate->audit();
  if (answer) {
    answer->doubt =
        status_.problem.empty() ? "it lacks items that the graph has only just had" : status_.problem;
    doubt_new_items(answer.value(), is_new);
    audit.on_answer(answer.value());
    audit.observe(candidate->stage());
    if (candidate->is_followed()) candidate->give_up_what_is_gone();
  } else {
    audit.on_failure(status_.problem);
  }

  // By whole rounds, or one good batch before a bad one would undo the backoff each time.
  if (!audit.has_ended_its_round()) return;
  if (answer && audit.unknown() > 0) back_off(now);
  if (answer && audit.unknown() == 0) delays_.reset();
  if (candidate->is_followed()) end_recheck(*candidate, now);
}

void Inquirer::on_lacking(SessionId id, Result<std::vector<db::Item>> answer, Sessions& sessions,
                          TimePoint now, Agenda& agenda) {
  if (!question_ || question_->id != id) return;
  Candidate* candidate = close_question(sessions, now);
  failure_ = answer ? std::nullopt : std::optional{answer.error()};
  note_problem(answer ? "" : no_answer(answer.error()), agenda);
  if (!answer) back_off(now);
  if (candidate == nullptr || !candidate->census().is_asking()) return;

  Census& census = candidate->census();
  if (!answer) return census.on_failure(status_.problem);
  census.on_answer(std::move(answer).value(), time_to_repeat(now));
  census.observe(candidate->stage());
  // It may go on naming only what the server has, and each census lists every object.
  if (census.has_a_question(now)) return back_off(now);
  delays_.reset();
}

void Inquirer::on_probe(const Result<>& outcome, Agenda& agenda) {
  if (question_ || due_) return;  // The answer to that will say more.
  // The problem of a question stands for as long as items are kept because of it.
  const bool may_replace = status_.problem.empty() || has_a_probe_failed_ || status_.kept == 0;
  if (!may_replace) return;
  note_problem(outcome ? "" : no_answer(outcome.error()), agenda);
  has_a_probe_failed_ = !outcome;
}

Candidate* Inquirer::close_question(Sessions& sessions, TimePoint now) {
  const auto session = std::ranges::find(sessions, question_.value().session, &Session::id);
  abandon_question();
  // The pause grows with the time that the answer took, so a busy server is asked less often.
  const Duration took = std::min(now - status_.last_asked.value(), longest_question_delay);
  due_ = not_before_ = now + up_to(took, random_);
  return session == sessions.end() ? nullptr : &session->candidate();
}

void Inquirer::abandon_question() {
  question_.reset();
  status_.question.clear();
}

void Inquirer::note_problem(const std::string& problem, Agenda& agenda) {
  has_a_probe_failed_ = false;
  if (!problem.empty()) ++status_.failures;
  if (std::exchange(status_.problem, problem) != problem && !problem.empty()) agenda.warn(problem);
}

void Inquirer::back_off(TimePoint now) { due_ = not_before_ = now + delays_.next(random_); }

TimePoint Inquirer::time_to_repeat(TimePoint now) {
  return now + shortest_repeat_interval + up_to(shortest_repeat_interval, random_);
}

// Kept items

void Inquirer::end_recheck(Candidate& source, TimePoint now) {
  // After a failure it is the backoff that sets the time.
  if (!source.audit().has_failed()) {
    recheck_at_ = time_to_repeat(now);
    status_.unattached = source.audit().unattached();
  }
  source.forget_answers();
}

void Inquirer::before_commit(const Candidate& candidate, TimePoint now) {
  // The first graph would make every item new, and the next failover slow.
  if (candidate.visible_items() > 0) recent_writes_.add(candidate.stage(), now);
  if (candidate.is_followed()) return;
  status_.unattached = candidate.audit().unattached();
  const bool keeps_unasked_items = candidate.stage().kept() > candidate.audit().not_gone();
  recheck_at_ = keeps_unasked_items ? now : time_to_repeat(now);
}

void Inquirer::on_committed(const Candidate& source, TimePoint now, Agenda& agenda) {
  status_.kept = source.stage().kept();
  status_.unattached = std::min(status_.unattached, status_.kept);
  if (status_.kept > 0 && !status_.kept_since) {
    status_.kept_since = now;
    agenda.warn(fmt::format("{}: keeping {} items that it lacks, because they are not known to be gone",
                            source.server(), status_.kept));
  } else if (status_.kept == 0 && status_.kept_since) {
    status_.kept_since.reset();
    agenda.add(Log{LogLevel::info, source.server() + ": no item is kept any longer"});
  }
}

}  // namespace ifmap_v1::sync
