// The part of Synchronizer that gives sessions their roles. role.hpp has the rules.

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"
#include "ifmap/sync/synchronizer.hpp"

namespace ifmap_v1::sync {

Session* Synchronizer::source_that_will_do(TimePoint now) {
  Session* source = session_as(sessions_, Role::source);
  const bool will_do =
      source != nullptr && source->is_working(now) && servers_.choice().lists(source->server());
  return will_do ? source : nullptr;
}

bool Synchronizer::has_a_feed(TimePoint now) const {
  return !sessions_.empty() && sessions_.front().is_working(now);
}

void Synchronizer::review_roles(TimePoint now) {
  for_each_session(sessions_, [&](const Session& session) {
    if (!servers_.choice().lists(session.server()) && !session.is_working(now))
      leave(session, "discovery no longer lists it", now);
  });

  Session* source = source_that_will_do(now);
  if (source != nullptr)
    dismiss_contenders(now, [this](const Session& session) { return !session.is_ahead_of(marker_); });

  Session* standby = session_as(sessions_, Role::standby);
  if (standby == nullptr) return;
  using Advice = StandbyKeeper::Advice;
  const Advice advice =
      source == nullptr ? Advice::promote : standby_keeper_.advise(*standby, *source, marker_, now, agenda_);
  if (advice == Advice::promote) {
    standby_keeper_.on_promoted(now);
    standby->contend(now);
    // A source that is only in trouble must not be given up for a server that has hung unnoticed.
    if (source == nullptr && session_as(sessions_, Role::source) != nullptr)
      standby->await_an_answer(now, agenda_);
  } else if (advice == Advice::replace) {
    servers_.on_given_up(standby->server(), now);
    leave(*standby, standby_keeper_.report(sessions_).reason, now);
  }
}

void Synchronizer::dismiss_contenders(TimePoint now, const std::function<bool(const Session&)>& is_needless) {
  const auto goes = [&](const Session& session) {
    return session.role() == Role::contender && is_needless(session);
  };
  if (policy_.keeps_a_standby && session_as(sessions_, Role::standby) == nullptr) {
    const auto items_of = [](const Session& session) {
      return session.candidate().has_snapshot() ? session.candidate().stage().size() : 0;
    };
    Session* best = nullptr;
    for (Session& session : sessions_) {
      if (!goes(session) || session.candidate().is_slow()) continue;
      if (best == nullptr || items_of(session) > items_of(*best)) best = &session;
    }
    if (best != nullptr) appoint_standby(*best, now);
  }
  for_each_session(sessions_, [&](const Session& session) {
    if (goes(session)) dismiss(session, now);
  });
}

void Synchronizer::appoint_standby(Session& session, TimePoint now) {
  session.stand_by(now);
  standby_keeper_.on_appointed(now);
}

void Synchronizer::dismiss(const Session& session, TimePoint now) {
  if (!session.candidate().is_slow()) return close(session);
  servers_.choice().failed(session.server(), now);
  leave(session, "its reply was too slow", now);
}

void Synchronizer::hand_over_to(Session& successor, TimePoint now) {
  if (successor.has_stood_by()) status_.on_takeover();
  if (Session* old_source = session_as(sessions_, Role::source)) retire(*old_source, successor, now);
  sessions_.splice(sessions_.begin(), sessions_, std::ranges::find(sessions_, successor.id(), &Session::id));
  standby_keeper_.on_new_source(now);
}

void Synchronizer::retire(Session& old_source, Session& successor, TimePoint now) {
  const std::string& server = old_source.server();
  if (!servers_.choice().lists(server)) return leave(old_source, "discovery no longer lists it", now);
  if (old_source.candidate().is_slow()) return dismiss(old_source, now);

  // A subscription stalls irond for seconds, and so would make that server's other clients take over and
  // subscribe in their turn. So a source that was only late keeps its session.
  const bool wants_a_standby = policy_.keeps_a_standby && session_as(sessions_, Role::standby) == nullptr;
  if (wants_a_standby && !old_source.candidate().lacks_much()) {
    agenda_.warn(server + ": it has stayed behind " + successor.server() + ", and is now the standby");
    old_source.candidate().keep_in_step_with(successor.candidate());
    return appoint_standby(old_source, now);
  }

  // It has let the client down, so it is the last choice for the next source or standby.
  if (old_source.is_synced() || policy_.keeps_a_standby) servers_.on_given_up(server, now);
  if (old_source.is_synced()) return leave(old_source, "it has stayed behind " + successor.server(), now);
  close(old_source);
}

void Synchronizer::check_roles(TimePoint now) {
  const auto count = [this](Role role) { return std::ranges::count(sessions_, role, &Session::role); };
  invariant(count(Role::source) <= 1, "there is one source at most");
  invariant(count(Role::standby) <= (source_that_will_do(now) == nullptr ? 0 : 1),
            "there is one standby at most, and only beside a source that will do");
  invariant(sessions_.size() <= most_sessions + 1, "there is one session beyond the limit at most");
  for (const Session& session : sessions_)
    invariant(!session.is_synced() || session.role() == Role::source, "a synced session is the source");
}

}  // namespace ifmap_v1::sync
