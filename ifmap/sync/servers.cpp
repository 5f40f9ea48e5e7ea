#include "ifmap/sync/servers.hpp"

namespace ifmap_v1::sync {
namespace {

/// A sync that ends sooner than this is a flap, and does not reset the backoff.
constexpr std::chrono::seconds lasting_sync{30};

}  // namespace

void Servers::on_listing(discovery::Listing listing) {
  choice_.update(std::move(listing));
  std::erase_if(failures_, [this](const auto& failure) { return !choice_.lists(failure.first); });
  const auto is_forgotten = [this](const auto& entry) { return !choice_.remembers(entry.first); };
  std::erase_if(last_looks_, is_forgotten);
  std::erase_if(resubscriptions_, is_forgotten);
  setup_limits_.forget_if(is_forgotten);
  embedded_.forget_if(is_forgotten);
}

void Servers::on_reply_end(const Session& session, bool had_snapshot, TimePoint now) {
  if (had_snapshot) setup_limits_.on_set_up(session.server(), now - session.opened_at());
  last_looks_[session.server()] = session.candidate().marker().look();
  failures_.erase(session.server());
  if (session.candidate().digest().is_met()) resubscriptions_.erase(session.server());
}

void Servers::on_lost(const Session& session, const Error& error, TimePoint now) {
  const std::string& server = session.server();
  const bool has_lasted = session.is_synced() && now - session.in_state_since() >= lasting_sync;
  if (has_lasted) choice_.reset_delays();
  // One that cannot be reached is most likely being restarted, which ends its leaks.
  if (has_lasted || error.cause == Cause::unreachable) embedded_.reset_delay(server);
  if (session.verdict().state != State::connecting) embedded_.put_off(server, now);
  choice_.failed(server, now);
  failures_.insert_or_assign(server, error);
}

void Servers::on_given_up(const std::string& server, TimePoint now) {
  embedded_.put_off(server, now);
  choice_.failed(server, now);
}

TimePoint Servers::may_resubscribe_at(const std::string& server) const {
  const auto found = resubscriptions_.find(server);
  return found == resubscriptions_.end() ? TimePoint{} : found->second.not_before;
}

void Servers::on_resubscribed(const std::string& server, TimePoint now) {
  Resubscriptions& earlier = resubscriptions_[server];
  earlier.not_before = now + earlier.delays.next(random_);
}

Servers::Look Servers::last_look(const std::string& server) const {
  const auto found = last_looks_.find(server);
  return found == last_looks_.end() ? std::nullopt : found->second;
}

}  // namespace ifmap_v1::sync
