#include "ifmap/sync/schedule/standby_keeper.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {
namespace {

using namespace std::chrono_literals;

constexpr Duration look_delay = 100ms;
/// A source that has left a probe unanswered, or a reply unfinished, for this long owes a reply.
constexpr Duration usual_answer_time = 1s;
/// For this long after a takeover from a source that was only late, the next such source gets `lag_grace`.
constexpr Duration calm_time = 5min;
/// How long a standby may be of no use, at first and at most.
constexpr Duration first_patience = 30s;
constexpr Duration longest_patience = 15min;
/// Contrail's embedded server keeps a queue for every subscription, so it gets this many times as long.
constexpr int embedded_patience_factor = 10;
/// A standby that is ready at this age resets the backoff.
constexpr Duration lasting_tenure = 30s;
/// Nothing waits for a standby, and each try may cost a server a snapshot. So the longest delay is this many
/// times that for a source.
constexpr int longest_delay_factor = 8;

Deadline after(std::optional<TimePoint> since, Duration time) {
  return since ? Deadline{*since + time} : std::nullopt;
}

}  // namespace

StandbyKeeper::StandbyKeeper(const Policy& policy, Random::result_type seed)
    : retry_delay_{policy.retry_delay},
      random_{seed},
      delays_{policy.retry_delay, longest_delay_factor * policy.max_retry_delay},
      patiences_{2 * first_patience, longest_patience},
      patience_{first_patience} {}

void StandbyKeeper::on_new_source(TimePoint now) {
  // Clients that have lost a server together must not all ask the next one for a snapshot at once.
  may_open_at_ = std::max(may_open_at_, now + retry_delay_ + up_to(retry_delay_, random_));
}

void StandbyKeeper::on_news(TimePoint now) { look_again_at(now + look_delay); }

void StandbyKeeper::on_promoted(bool has_overtaken, TimePoint now) {
  reset_delays_if_it_has_lasted(now);
  last_loss_.clear();
  if (has_overtaken) overtook_at_ = now;
}

void StandbyKeeper::on_gone(const Session& standby, const std::string& cause, TimePoint now) {
  last_loss_ = standby.server() + ": " + cause;
  if (standby.state() == State::connecting) return;
  reset_delays_if_it_has_lasted(now);
  may_open_at_ = now + delays_.next(random_);
}

void StandbyKeeper::reset_delays_if_it_has_lasted(TimePoint now) {
  if (!watch().is_ready() || now - tenure_.began < lasting_tenure) return;
  delays_.reset();
  patiences_.reset();
  patience_ = first_patience;
}

bool StandbyKeeper::look_when_due(const Session& standby, const Session& source, TimePoint now,
                                  Actions& actions) {
  // Half a reply cannot be compared, so a look waits for its end, unless that is long in coming. So it is
  // with half a batch.
  Deadline due = tenure_.look_at;
  if (due && standby.is_reading())
    due = std::max(due, after(standby.pulse().reply_open_since(), usual_answer_time));
  if (standby.digest().is_between_markers()) due = standby.digest().grace_ends();
  if (!due || now < *due) {
    actions.wake_at(due);
    return false;
  }

  reset_delays_if_it_has_lasted(now);
  tenure_.watch.look_at(standby, source, now);
  tenure_.look_at = watch().next_count() > now ? watch().next_count() : std::nullopt;
  if (watch().is_ready() && !std::exchange(tenure_.has_been_ready, true))
    actions.add(Log{LogLevel::info, standby.server() + ": standing by"});
  return true;
}

/// It is probed once a second until it has followed those changes, or has shown that it has not had them.
Deadline StandbyKeeper::probe_due(const Session& standby, const Session& source) {
  const Deadline first = after(standby.as<Standby>()->leads_since, usual_lead - usual_answer_time);
  if (!first || source.pulse().is_being_probed()) return std::nullopt;
  return std::max(*first, source.pulse().probed_at() + usual_answer_time);
}

/// Changes alone do not show which server is right, so the source must also have stopped answering.
Deadline StandbyKeeper::rescue_due(const Session& standby, const Session& source) const {
  const Deadline has_led = after(standby.as<Standby>()->leads_since, usual_lead);
  const Deadline is_silent = after(source.pulse().owes_a_reply_since(), usual_answer_time);
  const bool only_leads =
      standby.disputes().unexplained() <= source.disputes().lacking(db::Absence::unattached);
  return has_led && is_silent && only_leads && watch().is_ready() ? std::max(has_led, is_silent)
                                                                  : std::nullopt;
}

/// A source that has not failed may be the one that is right. So it is given up quickly only if the standby
/// has differed from it in nothing but its latest changes.
Deadline StandbyKeeper::overtaking_due(const Session& standby, TimePoint now) const {
  Duration allowed = idle_time + lag_grace;  // As without a standby.
  // Two servers that take turns at being late must not change roles at each turn.
  if (watch().is_ready() && standby.unexplained_since().value_or(now) > now - idle_time)
    allowed = overtook_at_ > now - calm_time ? lag_grace : usual_lead;
  return after(watch().has_newer_generation_since(), allowed);
}

Deadline StandbyKeeper::replacement_due(bool is_embedded) const {
  return after(watch().unfit_since(), patience_ * (is_embedded ? embedded_patience_factor : 1));
}

}  // namespace ifmap_v1::sync
