#include "ifmap/sync/standby_keeper.hpp"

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

}  // namespace

StandbyKeeper::StandbyKeeper(const Policy& policy, const Gate& gate, const Servers& servers,
                             Random::result_type seed)
    : policy_{&policy},
      gate_{&gate},
      servers_{&servers},
      random_{seed},
      delays_{policy.retry_delay, longest_delay_factor * policy.max_retry_delay},
      patiences_{2 * first_patience, longest_patience},
      patience_{first_patience} {}

void StandbyKeeper::on_new_source(TimePoint now) {
  // Clients that have lost a server together must not all ask the next one for a snapshot at once.
  may_open_at_ = std::max(may_open_at_, now + policy_->retry_delay + up_to(policy_->retry_delay, random_));
}

void StandbyKeeper::on_appointed(TimePoint now) { tenure_ = {.began = now, .look_at = now}; }

void StandbyKeeper::on_news(TimePoint now) { tenure_.look_at = earliest(tenure_.look_at, now + look_delay); }

void StandbyKeeper::on_promoted(TimePoint now) {
  end_tenure(now);
  last_loss_.clear();
}

bool StandbyKeeper::on_gone(const Session& standby, const std::string& cause, TimePoint now) {
  last_loss_ = standby.server() + ": " + cause;
  if (standby.verdict().state == State::connecting) {
    std::erase_if(failures_to_connect_,
                  [&](const auto& each) { return !servers_->choice().lists(each.first); });
    return std::exchange(failures_to_connect_[standby.server()], cause) != cause;
  }
  end_tenure(now);
  may_open_at_ = now + delays_.next(random_);
  return true;
}

void StandbyKeeper::end_tenure(TimePoint now) {
  failures_to_connect_.clear();
  const bool has_lasted =
      tenure_.has_lasted || (tenure_.watch.is_ready() && now - tenure_.began >= lasting_tenure);
  if (has_lasted) delays_.reset();
}

StandbyKeeper::Advice StandbyKeeper::advise(Session& standby, Session& source,
                                            const std::optional<Marker>& graph, TimePoint now,
                                            Agenda& agenda) {
  if (const Deadline due = look_due(standby); !due || now < *due) {
    agenda.wake_at(due);
    return Advice::keep;
  }
  standby.candidate().keep_as(source.candidate());
  look_at(standby, graph, now, agenda);
  if (is_source_stuck(source, now, agenda) || is_source_lagging(now)) return Advice::promote;
  if (has_another_server_than(standby, source) && is_worth_replacing(standby, now)) {
    patience_ = patiences_.next(random_);
    return Advice::replace;
  }
  agenda.wake_at(tenure_.look_at);
  return Advice::keep;
}

/// Half a reply cannot be compared, so a look waits for its end, unless that is long in coming. So it is
/// with half a batch.
Deadline StandbyKeeper::look_due(const Session& standby) const {
  if (const DigestCheck& digest = standby.candidate().digest(); digest.is_between_markers())
    return digest.grace_ends();
  const std::optional<TimePoint> reply_began = standby.reply_open_since();
  if (!tenure_.look_at || !standby.candidate().is_reading() || !reply_began) return tenure_.look_at;
  return std::max(*tenure_.look_at, *reply_began + usual_answer_time);
}

void StandbyKeeper::look_at(Session& standby, const std::optional<Marker>& graph, TimePoint now,
                            Agenda& agenda) {
  StandbyWatch& watch = tenure_.watch;
  if (watch.is_ready() && now - tenure_.began >= lasting_tenure) {
    tenure_.has_lasted = true;
    patiences_.reset();
    patience_ = first_patience;
  }
  watch.look_at(standby, *gate_, graph, now);
  tenure_.look_at = watch.changes_at() > now ? watch.changes_at() : std::nullopt;
  if (watch.is_ready() && !std::exchange(tenure_.has_been_ready, true))
    agenda.add(Log{LogLevel::info, standby.server() + ": standing by"});
}

bool StandbyKeeper::has_passed(std::optional<TimePoint> since, Duration time, TimePoint now) {
  if (!since) return false;
  if (now < *since + time) tenure_.look_at = earliest(tenure_.look_at, *since + time);
  return now >= *since + time;
}

/// A source that has not failed may be the one that is right. So it is given up quickly only if the standby
/// differs from it in nothing but live writes, none of them older than this.
bool StandbyKeeper::leads_only_since(std::optional<TimePoint> time) const {
  const Lockstep::Comparison& comparison = tenure_.watch.comparison();
  return tenure_.watch.is_ready() && comparison.only_leads() && comparison.oldest_write >= time;
}

/// Writes alone do not show which server is right, so the source must also have stopped answering. It is
/// probed once a second until it has followed them, or has shown that it is alive and has not had them.
bool StandbyKeeper::is_source_stuck(Session& source, TimePoint now, Agenda& agenda) {
  const std::optional<TimePoint> lead = tenure_.watch.comparison().oldest_not_ignored;
  if (!has_passed(lead, usual_lead - usual_answer_time, now)) return false;
  if (has_passed(source.probed_at(), usual_answer_time, now)) source.probe(now, agenda);
  return has_passed(source.owes_a_reply_since(), usual_answer_time, now) &&
         has_passed(lead, usual_lead, now) && leads_only_since(lead);
}

bool StandbyKeeper::is_source_lagging(TimePoint now) {
  Duration allowed = idle_time + lag_grace;  // As without a standby.
  // Two servers that take turns at being late must not change roles at each turn.
  if (leads_only_since(now - idle_time)) allowed = overtook_at_ > now - calm_time ? lag_grace : usual_lead;
  if (!has_passed(tenure_.watch.has_newer_generation_since(), allowed, now)) return false;
  overtook_at_ = now;
  return true;
}

bool StandbyKeeper::is_worth_replacing(const Session& standby, TimePoint now) {
  const bool is_embedded = servers_->embedded().contains(standby.server());
  return has_passed(tenure_.watch.unfit_since(), patience_ * (is_embedded ? embedded_patience_factor : 1),
                    now);
}

bool StandbyKeeper::has_another_server_than(const Session& one, const Session& other) const {
  const auto is_in_use = [&](const std::string& server) {
    return server == one.server() || server == other.server();
  };
  return servers_->choice().next(is_in_use).has_value();
}

StandbyStatus StandbyKeeper::report(const Sessions& sessions) const {
  if (const Session* standby = session_as(sessions, Role::standby)) {
    const StandbyWatch& watch = tenure_.watch;
    return {standby->server(), watch.is_ready(), watch.obstacle(), watch.lasting_differences()};
  }
  const Session* source = session_as(sessions, Role::source);
  if (source == nullptr || !source->is_synced()) return {.reason = "the client is not synced"};
  if (sessions.size() > 1) return {.reason = "a successor for the source is being tried"};
  if (!has_another_server_than(*source, *source)) return {.reason = "no other server is listed"};
  return {.reason = last_loss_.empty() ? "about to connect" : last_loss_};
}

}  // namespace ifmap_v1::sync
