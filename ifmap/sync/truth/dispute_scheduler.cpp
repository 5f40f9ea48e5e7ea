#include "ifmap/sync/truth/dispute_scheduler.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace ifmap_v1::sync {
namespace {

/// Not a server from which the graph takes nothing, nor a standby that is only a moment ahead or behind.
bool is_worth_asking_about(const Session& session) {
  return session.is_standby() ? session.lasting_differences() > 0 : session.doubts().has_value();
}

/// The most urgent first. Only a round leaves a pause before it.
enum class Rank : std::uint8_t { starved_values, deletes_of_the_source, urgent, round };

/// A question that may come up about one session.
struct Turn {
  Session* session;
  bool is_about_values;
  Rank rank;
  TimePoint due;
  TimePoint last_asked;
};

/// Values go before live deletes only just `after_deletes`, so that neither starves the other.
std::vector<Turn> turns_of(Sessions& sessions, bool after_deletes, TimePoint now) {
  std::vector<Turn> turns;
  for (Session& session : sessions) {
    if (!session.has_snapshot() || !is_worth_asking_about(session)) continue;
    const Inquiry& deletes = session.inquiry();
    const ValueInquiry& values = session.value_inquiry();
    const auto add = [&](bool is_about_values, Rank rank, Deadline due) {
      if (due)
        turns.push_back({&session, is_about_values, rank, *due,
                         is_about_values ? values.asked_at() : deletes.asked_at()});
    };
    const bool are_starved = after_deletes && values.patience().is_in_extra_time(now);
    const Rank beside_the_source = session.is_standby() ? Rank::round : Rank::urgent;
    add(false, session.is_source() ? Rank::deletes_of_the_source : beside_the_source,
        deletes.urgent_question_due(session.disputes()));
    add(true, are_starved ? Rank::starved_values : Rank::urgent,
        values.urgent_question_due(session.disputes()));
    add(false, Rank::round, deletes.round_due(session.disputes()));
    add(true, Rank::round, values.round_due(session.disputes()));
  }
  return turns;
}

/// Whether it says anything of any item.
bool is_clear(const Reply& reply) {
  if (const auto* answer = std::get_if<SourceOfTruth::Answer>(&reply))
    return std::ranges::any_of(answer->items, [](Existence word) { return word != Existence::unknown; });
  return std::ranges::any_of(std::get<std::vector<Currency>>(reply),
                             [](Currency word) { return word != Currency::unknown; });
}

std::string doubt_in(const Result<Reply>& reply) {
  const auto* answer = reply ? std::get_if<SourceOfTruth::Answer>(&reply.value()) : nullptr;
  if (answer == nullptr || std::ranges::count(answer->items, Existence::unknown) == 0) return {};
  return answer->doubt.empty() ? "it gives no reason" : answer->doubt;
}

}  // namespace

bool DisputeScheduler::has_something_to_ask() const {
  return queue_.open() || !turns_of(roster_->sessions(), false, {}).empty();
}

void DisputeScheduler::ask_when_due(TimePoint now) {
  if (queue_.open()) return;
  std::vector<Turn> turns = turns_of(roster_->sessions(), was_last_about_deletes_, now);
  for (const Turn& turn : turns) {
    if (turn.due > now) actions_->wake_at(turn.due);
  }
  std::erase_if(turns, [now](const Turn& turn) { return turn.due > now || !turn.session->is_whole(); });
  if (turns.empty()) return queue_.rest();
  // Within a rank the one that has waited longest comes first, so that no session starves another.
  const Turn next =
      std::ranges::min(turns, {}, [](const Turn& turn) { return std::pair{turn.rank, turn.last_asked}; });
  if (next.rank == Rank::round && !queue_.has_its_turn(now)) return;
  was_last_about_deletes_ = !next.is_about_values;
  if (next.is_about_values) return ask_which_are_current(*next.session, now);
  ask_which_exist(*next.session, now);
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
  if (Session* session = roster_->find(question.session.value()))
    hand_over(reply, *session, question.asked_at - policy_->quiet_period, now);
  if (!reply || !is_clear(reply.value())) return;
  for (Session& session : roster_->sessions()) {
    session.inquiry().patience().on_clear_answer(now);
    session.value_inquiry().patience().on_clear_answer(now);
  }
}

void DisputeScheduler::hand_over(const Result<Reply>& reply, Session& session, TimePoint heard_until,
                                 TimePoint now) {
  roster_->on_news(now);
  if (session.inquiry().open_question()) {
    session.on_truth_problem(queue_.problem());
    on_existence(session,
                 reply ? std::get<SourceOfTruth::Answer>(reply.value()).items : std::vector<Existence>{},
                 heard_until, now);
  } else if (session.value_inquiry().is_asking() && reply) {
    session.value_inquiry().on_answers(std::get<std::vector<Currency>>(reply.value()), session.disputes(),
                                       session.baseline().history(), heard_until, now);
    if (session.disputes().not_known_to_be_gone() == 0) queue_.reset_backoff();
  } else if (session.value_inquiry().is_asking()) {
    session.value_inquiry().on_failure();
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
