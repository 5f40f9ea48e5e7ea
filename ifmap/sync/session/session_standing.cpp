// The part of Session that keeps its last ruling, and what follows from that.

#include <utility>

#include <fmt/format.h>

#include "ifmap/sync/gate/verdict_text.hpp"
#include "ifmap/sync/session/session.hpp"

namespace ifmap_v1::sync {
namespace {

/// A publisher may withdraw its marker around every batch, and a source of truth may be a moment late.
/// Neither must cost a subscription each time.
constexpr std::chrono::seconds grace{5};
constexpr std::chrono::minutes patience_with_a_comparison{5};

std::string hold_of(const db::SyncStage& stage) { return fmt::format("{:010x}", stage.fingerprint() >> 24U); }

}  // namespace

void Session::watch(TimePoint now, Actions& actions) {
  if (pulse_.watch(now, actions)) {
    std::string reason =
        pulse_.is_slow_to_set_up()
            ? "it has been slow to set up, and now gets " + in_seconds(setup_limit_) + " for each step"
            : "a reply has been arriving for over " + in_seconds(policy_->probe_timeout);
    actions.warn(server() + ": " + reason);
    if (!is_waiting()) enter(is_synced() ? State::loading : state(), std::move(reason), now);
  }
  digest_.watch_grace(now, actions);
  if (!has_snapshot()) return;
  if (depth_ && is_whole()) depth_->measure_when_due(stage(), policy_->root, now, actions);
  if (const Deadline due = disputes_.probe_due(); due > now) {
    actions.wake_at(due);
  } else if (due) {
    pulse_.probe(now, actions);
  }
  claim_.inquiry.forget_old_answers(disputes_, now);
  if (policy_->is_single_fetch && initial_check().may_be_in_flight_until() > now)
    actions.wake_at(initial_check().may_be_in_flight_until());
  claim_.value_inquiry.observe(disputes_);
  for (const TimePoint end : {inquiry().patience().ends_at(), value_inquiry().patience().ends_at()}) {
    if (policy_->asks_the_truth && end > now) actions.wake_at(end);
  }
}

void Session::probe_while_waiting(TimePoint now, Actions& actions) {
  if (const auto* source = as<Source>(); source != nullptr && source->grace_ends > now)
    actions.wake_at(source->grace_ends);
  if (!is_waiting() || pulse_.is_being_probed()) return;
  const TimePoint due = clock().probe_due(waits_until_);
  if (now < due) return actions.wake_at(due);
  pulse_.probe(now, actions);
}

void Session::accept(const Ruling& ruling, TimePoint now) {
  const auto* blocked = std::get_if<Blocked>(&ruling.verdict);
  const bool was_clear = is_synced() && doubts_ == 0;
  doubts_ = ruling.lets_changes_flow ? std::optional{doubts_after(ruling)} : std::nullopt;
  waits_until_ = blocked == nullptr ? std::nullopt : blocked->until;
  const std::optional<Doubt> doubt = blocked == nullptr ? std::nullopt : std::optional{blocked->why};
  if (doubt == Doubt::mass_delete || doubt == Doubt::early_marker)
    wait_.value().doubted_since = doubted_since(now);

  if (auto* source = std::get_if<Source>(&role_)) {
    if (was_clear) source->grace_ends = now + grace;
    const bool may_pass = doubt ? doubt == Doubt::withdrawn_marker : doubts_ > 0;
    if (!may_pass || lacks_much_) source->grace_ends.reset();
  }

  std::optional<Ground> ground;
  if (blocked == nullptr) {
    // A release stays the ground until the server has said something new.
    ground = report_.ground == Ground::release && !has_news_ ? Ground::release
                                                             : std::get<Open>(ruling.verdict).ground;
    enter(State::synced, std::string{reason_for(*ground)}, now);
  } else {
    enter(doubt == Doubt::mass_delete ? State::held : State::waiting, explain(*this, ruling, now), now);
  }
  report_.ground = ground;
  report_.doubt = doubt;
  report_.remedies = remedies_for(*this, ruling);
  report_.disputes = disputes_of(*this, ruling, now);
  report_.releasable = ruling.is_releasable;
  report_.hold = is_synced() && report_.disputes.empty() ? "" : hold_of(stage());
  report_.marker = marker();
  report_.items = stage().size();
  report_.pending = stage().difference();
  report_.deletes_by_type = stage().missing_by_type();
}

void Session::enter(State state, std::string reason, TimePoint now) {
  if (std::exchange(report_.state, state) != state) report_.since = now;
  report_.reason = std::move(reason);
  if (state > State::loading) return;
  report_.ground.reset();
  report_.doubt.reset();
  report_.remedies.clear();
  report_.releasable = false;
  waits_until_.reset();
}

Result<> Session::grant_release(std::size_t deletes, const std::string& hold) {
  if (deletes != report_.pending.deleted) {
    return Error{Cause::refused, fmt::format("{} would now delete {} items, not {}", server(),
                                             report_.pending.deleted, deletes)};
  }
  if (!hold.empty() && hold != report_.hold)
    return Error{Cause::refused, server() + " would now delete other items than it would then"};
  released_hold_ = report_.hold;
  return {};
}

bool Session::take_release() {
  return released_hold_ && std::exchange(released_hold_, std::nullopt) == hold_of(stage());
}

bool Session::is_working(TimePoint now) const {
  const auto* source = as<Source>();
  return source != nullptr && ((is_synced() && doubts_ == 0) || (source->grace_ends > now && !is_slow()));
}

std::size_t Session::doubts_after(const Ruling& ruling) const {
  const std::size_t stale = staleness_ && !ruling.proof.is_a_release ? staleness_->items.size() : 0;
  const std::size_t unverified = is_source() || ruling.proof.of_unverified ? 0 : disputes_.unverified();
  return disputes_.open_after(ruling.proof) + stale + unverified + (is_open(ruling.verdict) ? 0 : 1);
}

Deadline Session::may_be_cleared_until() const {
  if (digest_.is_within_grace() && !lacks_much_) return digest_.grace_ends();
  if (report_.doubt != Doubt::asking || lacks_much_) return std::nullopt;
  // The comparison of a large graph takes long, and that of another server's would take as long.
  return initial_check().is_comparing() ? initial_check().asked_at() + patience_with_a_comparison
                                        : report_.since + grace;
}

bool Session::is_ahead_of(const std::optional<Marker>& other) const {
  const auto* contender = as<Contender>();
  return is_ahead(has_snapshot() || contender == nullptr ? marker() : contender->expected_marker, other);
}

bool Session::is_ready_for_a_ruling() const {
  const bool only_trickles = is_source() && is_slow() && !has_news_;
  const auto* contender = as<Contender>();
  return is_whole() && !only_trickles && (contender == nullptr || !contender->awaits_an_answer) &&
         !digest_.is_between_markers();
}

SessionStatus Session::report(TimePoint now) const {
  SessionStatus status = report_;
  if (waits_until_) status.until = clock().expected(*waits_until_, now);
  return status;
}

}  // namespace ifmap_v1::sync
