#include "ifmap/sync/truth/audit_scheduler.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {
namespace {

/// A pause is this many times as long as the last comparison took, so that sweeps take 2% of the API's time
/// at most.
constexpr int pause_factor = 50;
/// The same for a server that keeps a start waiting.
constexpr int pause_factor_at_a_start = 10;

/// One answer may be slow by accident, and must not end the sweeps for hours.
Duration longest_pause(std::size_t items) {
  return std::chrono::minutes{2} + (std::chrono::milliseconds{5} * static_cast<Duration::rep>(items));
}

Deadline initial_check_due(const Session& session) {
  const bool may_do = session.digest().is_met() || (!session.is_bare_root() && !session.lacks_much());
  return may_do ? session.initial_check().due() : std::nullopt;
}

}  // namespace

AuditScheduler::AuditScheduler(const db::Graph& graph, const Policy& policy, const Baseline& baseline,
                               Roster& roster, Actions& actions, Random::result_type seed)
    : graph_{&graph},
      policy_{&policy},
      baseline_{&baseline},
      roster_{&roster},
      actions_{&actions},
      queue_{policy, actions, seed},
      sweep_{policy.quiet_period} {}

void AuditScheduler::ask_when_due(TimePoint now) {
  if (queue_.open()) return;
  if (baseline_->is_confirmed()) return sweep_when_due(now);
  check_the_start_when_due(now);
}

void AuditScheduler::check_the_start_when_due(TimePoint now) {
  Session* next = nullptr;
  for (Session& session : roster_->sessions()) {
    const Deadline due = session.is_whole() ? initial_check_due(session) : std::nullopt;
    if (due > now) actions_->wake_at(due);
    const bool has_waited_longer =
        next == nullptr || session.initial_check().asked_at() < next->initial_check().asked_at();
    if (has_come(due, now) && has_waited_longer) next = &session;
  }
  if (next == nullptr) return queue_.rest();
  if (!queue_.has_its_turn(now)) return;
  Question question =
      next->initial_check().take_question(next->stage(), baseline_->excuses().discrepancies.size(), now);
  const bool is_comparison = next->initial_check().is_comparing();
  queue_.ask(
      {.question = std::move(question), .is_in_the_background = is_comparison}, next->id(),
      is_comparison ? "whether " + next->server() + " is current" : "what " + next->server() + " lacks", now);
}

void AuditScheduler::sweep_when_due(TimePoint now) {
  // With no server to follow, the status says already that the graph is not current.
  if (std::ranges::none_of(roster_->sessions(),
                           [](const Session& session) { return session.doubts().has_value(); }))
    return queue_.rest();
  const TimePoint due = earliest(sweep_.second_look_due(), next_sweep_at_).value();
  if (now < due) return actions_->wake_at(due);
  if (!queue_.has_its_turn(now)) return;
  if (now < next_sweep_at_) {
    return queue_.ask(
        {.question = WhichAreCurrent{sweep_.take_second_look(now)}, .is_in_the_background = true},
        std::nullopt, "whether the graph still differs from it", now);
  }
  const Compare question{nullptr, most_discrepancies + baseline_->excuses().discrepancies.size()};
  queue_.ask({.question = question, .is_in_the_background = true}, std::nullopt,
             "whether the graph is current", now);
}

void AuditScheduler::on_reply(Result<Reply> reply, TimePoint now) {
  auto* comparison = reply ? std::get_if<SourceOfTruth::Comparison>(&reply.value()) : nullptr;
  const QuestionQueue::Open question =
      queue_.close(reply, comparison == nullptr ? "" : comparison->doubt, now);
  if (comparison != nullptr) plan_next_sweep(now - question.asked_at, now);
  if (question.session) {
    if (comparison != nullptr) sweep_.on_start_compared(question.asked_at);
    Session* session = roster_->find(*question.session);
    if (session != nullptr && session->initial_check().is_asking())
      on_start_checked(*session, std::move(reply), now);
    return;
  }
  if (!reply) {
    // A sweep that fails near its end has cost as much as a whole one.
    if (question.asked_at >= next_sweep_at_) next_sweep_at_ = now + pause_after(now - question.asked_at);
    return;
  }
  queue_.reset_backoff();
  if (comparison == nullptr) return sweep_.on_second_look(std::get<std::vector<Currency>>(reply.value()));
  sweep_.on_compared(std::move(*comparison), question.asked_at, now);
  on_graph_changed();
}

void AuditScheduler::on_start_checked(Session& session, Result<Reply> reply, TimePoint now) {
  session.on_truth_problem(queue_.problem());
  InitialCheck& check = session.initial_check();
  if (!reply) return check.on_failure();
  const Duration by_its_cost =
      std::min(pause_factor_at_a_start * (now - check.asked_at()), longest_pause(session.stage().size()));
  check.on_answer(std::move(reply).value(), baseline_->excuses().discrepancies,
                  now + std::max(repeat_interval(queue_.random()), by_its_cost), now);
  if (session.is_whole()) check.observe(session.stage());
  // It may go on naming only what the server has, and each such question lists every object.
  if (!check.knows_all() && !check.objects()) return queue_.back_off(now);
  queue_.reset_backoff();
}

void AuditScheduler::plan_next_sweep(Duration last_took, TimePoint now) {
  const Duration usual = policy_->quiet_period + up_to(policy_->quiet_period / 4, queue_.random());
  next_sweep_at_ = now + std::max(usual, pause_after(last_took));
}

Duration AuditScheduler::pause_after(Duration sweep_took) const {
  return std::min(pause_factor * sweep_took, longest_pause(baseline_->size()));
}

void AuditScheduler::on_entries_of_the_source(std::span<const Entry> entries) {
  if (!sweep_.has_findings()) return;
  for (const Entry& entry : entries) {
    if (entry.kind == EntryKind::deleted) sweep_.on_live_delete(entry.item);
  }
}

void AuditScheduler::on_graph_changed() {
  if (sweep_.has_findings()) sweep_.observe(db::Pinned{*graph_}, baseline_->excuses().discrepancies);
}

}  // namespace ifmap_v1::sync
