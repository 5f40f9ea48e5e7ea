#include "ifmap/sync/schedule/roster.hpp"

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"

namespace ifmap_v1::sync {
namespace {

template <class MaybeConstSessions, class Value, class Projection>
auto* first_with(MaybeConstSessions& sessions, const Value& value, Projection projection) {
  const auto found = std::ranges::find(sessions, value, projection);
  return found == sessions.end() ? nullptr : &*found;
}

}  // namespace

Roster::Roster(db::Graph& graph, const Policy& policy, const Baseline& baseline, StatusKeeper& status,
               Actions& actions, Random::result_type seed)
    : graph_{&graph},
      policy_{&policy},
      baseline_{&baseline},
      status_{&status},
      actions_{&actions},
      servers_{policy, seed},
      standby_keeper_{policy, seed} {}

Session* Roster::find(SessionId id) { return first_with(sessions_, id, &Session::id); }
const Session* Roster::with(const std::string& server) const {
  return first_with(sessions_, server, &Session::server);
}
Session* Roster::with(const std::string& server) { return first_with(sessions_, server, &Session::server); }
Session* Roster::standby() { return first_with(sessions_, true, &Session::is_standby); }

Session* Roster::usable_source(TimePoint now) {
  return source() != nullptr && source()->is_working(now) && is_listed(*source()) ? source() : nullptr;
}

bool Roster::has_working_source_beside(const Session& session, TimePoint now) const {
  return &session != &sessions_.front() && sessions_.front().is_working(now);
}

bool Roster::has_a_server_without_a_session() const {
  return servers_.choice().next([this](const std::string& server) { return is_in_use(server); }).has_value();
}

bool Roster::is_in_use(const std::string& server) const {
  const ServerRecord& record = servers_.records().at(server);
  return with(server) != nullptr ||
         (record.is_the_same && first_with(sessions_, record.compared_with, &Session::id) != nullptr);
}

std::optional<SessionId> Roster::to_compare_with(const std::string& server) {
  if (sessions_.empty() || sessions_.front().state() == State::connecting) return std::nullopt;
  const Session& first = sessions_.front();
  // Contrail's embedded server lets a user have many sessions.
  if (servers_[first.server()].embedded || servers_[server].compared_with == first.id()) return std::nullopt;
  return first.id();
}

void Roster::on_compared(SessionId id, SessionId other, bool is_the_same, TimePoint now) {
  const Session* session = find(id);
  for (const std::string& server : servers_.choice().urls()) {
    ServerRecord& record = servers_[server];
    if (record.open_look != id && (session == nullptr || session->server() != server)) continue;
    record.compared_with = other;
    record.is_the_same = is_the_same;
    if (is_the_same && find(other) != nullptr)
      actions_->warn(server + " is " + find(other)->server() +
                     " under another name, so it gets no second session");
  }
  if (!is_the_same) return;
  if (session != nullptr) return close(*session);
  servers_.on_look_ended(id, std::nullopt, now);
  actions_->add(Close{id});
}

StandbyStatus Roster::standby_status() const {
  if (const Session* standby = first_with(sessions_, true, &Session::is_standby)) {
    const StandbyWatch& watch = standby_keeper_.watch();
    return {standby->server(), watch.is_ready(), watch.obstacle(), watch.lasting_differences()};
  }
  if (sessions_.empty() || !sessions_.front().is_synced()) return {.reason = "the client is not synced"};
  if (sessions_.size() > 1) return {.reason = "a successor for the source is being tried"};
  if (!has_a_server_without_a_session()) return {.reason = "no other server is listed"};
  return {.reason = standby_keeper_.last_loss().empty() ? "about to connect" : standby_keeper_.last_loss()};
}

Session& Roster::subscribe(const std::string& server, const Role& role, TimePoint now) {
  invariant(with(server) == nullptr, "a server has one session at most");
  ServerRecord& record = servers_[server];
  record.finding.reset();
  if (record.open_look) actions_->add(Close{*std::exchange(record.open_look, std::nullopt)});
  Subscribe action{actions_->new_id(), server, record.setup_limit.get(), to_compare_with(server)};
  Session& session = sessions_.emplace_back(
      action, protocol::Replica{*graph_, policy_->root, record.last_look}, *policy_, *baseline_, now);
  session.take_role(role, now);
  if (session.is_standby()) standby_keeper_.on_appointed(now);
  servers_.choice().trying(server);
  status_->on_opened();
  actions_->add(std::move(action));
  return session;
}

void Roster::lose(const Session& session, const Error& error, TimePoint now) {
  // Out of the list first: if memory is short, the rest may throw, and the stage is what takes it.
  Sessions lost;
  lost.splice(lost.end(), sessions_, std::ranges::find(sessions_, session.id(), &Session::id));
  const std::optional<Error>& earlier = servers_[session.server()].failure;
  const bool is_a_repeat =
      session.state() == State::connecting && earlier && earlier->message == error.message;
  servers_.on_lost(session, error, now);
  if (session.is_standby()) standby_keeper_.on_gone(session, error.message, now);
  // A server may stay down for weeks, and the client has no need to say so or ask discovery at each try.
  if (session.is_standby() && is_a_repeat) return;
  status_->on_lost(session, error);
  actions_->add(Rediscover{});
}

void Roster::leave(const Session& session, const std::string& why, TimePoint now) {
  if (session.is_standby()) standby_keeper_.on_gone(session, why, now);
  status_->on_left(session, why);
  close(session);
}

void Roster::close(const Session& session) {
  actions_->add(Close{session.id()});
  sessions_.erase(std::ranges::find(sessions_, session.id(), &Session::id));
}

}  // namespace ifmap_v1::sync
