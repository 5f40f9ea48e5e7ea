// The part of Roster that gives sessions their roles.

#include <algorithm>

#include "ifmap/sync/gate/verdict_text.hpp"
#include "ifmap/sync/schedule/roster.hpp"

namespace ifmap_v1::sync {
namespace {

/// Two servers that are being refilled overtake each other all the time.
constexpr std::chrono::seconds least_tenure{5};

bool is_wanted(const Session& session) {
  return session.as<Contender>() != nullptr && session.as<Contender>()->is_wanted;
}

bool is_a_fresher_relay(const Session& one, const Session& other) {
  return one.relay() && other.is_a_cut_off_relay() &&
         one.relay()->current_at > other.relay()->current_at + RelayWord::failover_time(one.policy());
}

}  // namespace

void Roster::review_roles(TimePoint now) {
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    const Session& session = *next++;
    // A source with disputes still brings changes.
    const bool feeds = session.is_working(now) || (session.is_source() && session.is_synced());
    if (!is_listed(session) && !feeds) leave(session, "discovery has dropped it", now);
  }

  Session* usable = usable_source(now);
  if (usable != nullptr)
    dismiss_contenders(now,
                       [this](const Session& session) { return !session.is_ahead_of(baseline_->marker()); });
  if (standby() == nullptr) return;
  if (usable != nullptr) return review_standby(*standby(), *usable, now);
  // A source that is only in trouble must not be given up for a server that has hung unnoticed.
  standby_keeper_.on_promoted(false, now);
  promote(*standby(), {.awaits_an_answer = source() != nullptr && standby()->has_snapshot()}, now);
}

void Roster::review_standby(Session& standby, Session& source, TimePoint now) {
  if (!standby_keeper_.look_when_due(standby, source, now, *actions_)) return;
  const auto is_due = [&](Deadline due) {
    if (due > now) standby_keeper_.look_again_at(due);
    if (due > now) actions_->wake_at(due);
    return has_come(due, now);
  };
  standby.on_lasting_differences(standby_keeper_.watch().lasting_differences(), now);
  if (is_due(StandbyKeeper::probe_due(standby, source))) source.pulse().probe(now, *actions_);
  const bool is_rescue = is_due(standby_keeper_.rescue_due(standby, source));
  if (is_rescue || (standby.is_whole() && standby.is_proved_ahead()) ||
      is_due(standby_keeper_.overtaking_due(standby, now))) {
    standby_keeper_.on_promoted(!is_rescue, now);
    return promote(standby, {}, now);
  }
  const bool is_embedded = servers_[standby.server()].embedded.has_value();
  if (has_a_server_without_a_session() && is_due(standby_keeper_.replacement_due(is_embedded))) {
    standby_keeper_.on_replaced();
    servers_.on_given_up(standby.server(), now);
    return leave(standby, std::string{standby_keeper_.watch().obstacle()}, now);
  }
  is_due(standby_keeper_.watch().next_count());
}

void Roster::promote(Session& standby, Contender role, TimePoint now) {
  role.has_stood_by = true;
  standby.take_role(role, now);
  if (role.awaits_an_answer) standby.pulse().probe(now, *actions_);
}

void Roster::appoint_standby(Session& session, TimePoint now) {
  session.take_role(Standby{}, now);
  standby_keeper_.on_appointed(now);
}

void Roster::dismiss_contenders(TimePoint now, const std::function<bool(const Session&)>& is_needless) {
  const auto goes = [&](const Session& session) {
    return session.as<Contender>() != nullptr && !is_wanted(session) && is_needless(session);
  };
  if (policy_->keeps_a_standby && standby() == nullptr) {
    const auto items_of = [](const Session& session) {
      return session.has_snapshot() ? session.stage().size() : 0;
    };
    Session* best = nullptr;
    for (Session& session : sessions_) {
      if (goes(session) && !session.is_slow() && (best == nullptr || items_of(session) > items_of(*best)))
        best = &session;
    }
    if (best != nullptr) appoint_standby(*best, now);
  }
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    if (const Session& session = *next++; goes(session)) dismiss(session, now);
  }
}

void Roster::dismiss(const Session& session, TimePoint now) {
  if (!session.is_slow()) return close(session);
  servers_.choice().failed(session.server(), now);
  leave(session, "its reply was too slow", now);
}

/// A second server is never proof, but one with fewer disputes is a reason to move there.
bool Roster::may_take_over(const Session& contender, std::size_t doubts, TimePoint now) const {
  const Session& source = sessions_.front();
  if (doubts == 0 || !source.is_source() || source.is_slow()) return true;
  const std::optional<std::size_t> of_the_source = source.doubts();
  if (!of_the_source) return !source.is_working(now);
  if (is_wanted(contender) || !is_listed(source) || contender.is_ahead_of(baseline_->marker()) ||
      is_a_fresher_relay(contender, source))
    return doubts <= *of_the_source;
  return doubts < *of_the_source && now >= source.as<Source>()->since + least_tenure;
}

Result<> Roster::move_to(const std::string& server, TimePoint now) {
  if (!servers_.choice().lists(server)) return Error{Cause::refused, server + " is not one of its servers"};
  if (with(server) == nullptr && is_in_use(server))
    return Error{Cause::refused, server + " is in use under another name"};
  for (Session& session : sessions_) {
    if (!is_wanted(session)) continue;
    Contender role = *session.as<Contender>();
    role.is_wanted = false;
    session.take_role(role, now);
  }
  Session* session = with(server);
  if (session == nullptr) {
    if (sessions_.size() > most_sessions) leave(sessions_.back(), "an operator has asked for " + server, now);
    subscribe(server, Contender{.is_wanted = true}, now);
  } else if (session->is_standby()) {
    standby_keeper_.on_promoted(false, now);
    promote(*session, {.is_wanted = true}, now);
  } else if (!session->is_source()) {
    session->take_role(Contender{.is_wanted = true}, now);
  }
  return {};
}

void Roster::hand_over_to(Session& successor, History::Step first_step, bool has_disputes, TimePoint now) {
  std::optional<Move> move;
  if (Session* old_source = source()) {
    move = cause_of_move(*old_source, successor);
    retire(*old_source, *move, has_disputes, now);
  }
  status_->on_new_source(successor, move, now);
  successor.take_role(Source{now, first_step}, now);
  sessions_.splice(sessions_.begin(), sessions_, std::ranges::find(sessions_, successor.id(), &Session::id));
  standby_keeper_.on_new_source(now);
}

Move Roster::cause_of_move(const Session& old_source, const Session& successor) const {
  const auto because = [&](MoveCause cause, const std::string& detail) {
    return Move{old_source.server(), successor.server(), cause, detail};
  };
  const SessionStatus& report = old_source.last_report();
  if (is_wanted(successor))
    return because(MoveCause::requested, "an operator has asked for " + successor.server());
  if (!is_listed(old_source)) return because(MoveCause::unlisted, "discovery has dropped it");
  if (old_source.is_slow()) return because(MoveCause::slow, "its reply was too slow");
  if (report.doubt == Doubt::stale) return because(MoveCause::stale, describe(Doubt::stale, old_source, {}));
  if (!old_source.is_synced()) return because(MoveCause::unconfirmed, report.reason);
  if (old_source.doubts() > 0 && !report.disputes.empty())
    return because(MoveCause::disputed, report.disputes.front().reason);
  if (old_source.pulse().owes_a_reply_since()) return because(MoveCause::hung, "it has stopped answering");
  return because(MoveCause::behind, "it has stayed behind " + successor.server());
}

void Roster::retire(Session& old_source, const Move& move, bool has_disputes, TimePoint now) {
  if (!is_listed(old_source)) return leave(old_source, move.detail, now);
  // It may yet turn out to be the better one.
  if (has_disputes) return old_source.take_role(Contender{}, now);
  if (old_source.is_slow()) return dismiss(old_source, now);

  // A subscription stalls irond for seconds, and so would make that server's other clients take over and
  // subscribe in their turn. So a source that was only late keeps its session.
  if (policy_->keeps_a_standby && standby() == nullptr && !old_source.lacks_much())
    return appoint_standby(old_source, now);
  if (move.cause == MoveCause::requested) return close(old_source);

  // It has let the client down, so it is the last choice for the next source or standby.
  if (old_source.is_synced() || policy_->keeps_a_standby) servers_.on_given_up(old_source.server(), now);
  if (old_source.is_synced()) return leave(old_source, move.detail, now);
  close(old_source);
}

}  // namespace ifmap_v1::sync
