#include "tests/simulation/referee.hpp"

namespace ifmap::sim {

using namespace std::chrono_literals;

std::size_t Referee::play(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) script_.run(line);
  world_.run_for(script_.options().hold_time + script_.options().refill_period + 200s);
  if (rules_.are_checked) check_convergence();
  return false_deletes_;
}

void Referee::require(bool holds, const char* promise) const {
  if (holds || !rules_.are_checked) return;
  throw Violation{std::string{promise} + ", at " + in_seconds(world_.now() - World::start_of_time)};
}

void Referee::on_listing(const discovery::Listing& listing) {
  if (listing.servers.empty()) return;
  listed_.clear();
  for (const discovery::Server& server : listing.servers) listed_.insert(server.url);
}

void Referee::on_attempt(const std::string& server, bool is_subscription) {
  for (auto& [lost, others] : owed_a_try_) others.erase(server);
  if (!is_subscription) return;
  const std::set<std::string> skipped = std::exchange(owed_a_try_[server], {});
  require(std::ranges::none_of(skipped, [this](const std::string& other) { return listed_.contains(other); }),
          "G3: it went back to a lost server before trying every other");
  sessions_[server] = {};
}

void Referee::on_end(const std::string& server, bool failed) {
  sessions_.erase(server);
  if (!failed) return;
  for (const std::string& other : listed_) {
    if (other != server && !sessions_.contains(other)) owed_a_try_[server].insert(other);
  }
}

void Referee::on_reply(const std::string& server, const ServerState& told) {
  Session& session = sessions_.at(server);
  session.told = told;
  if (!is_mass_delete(told.contents)) {
    session.lacks_much_since.reset();
  } else if (!session.lacks_much_since) {
    session.lacks_much_since = world_.now();
  }
}

void Referee::on_release(const std::string& /*server*/, bool accepted) { is_released_ = accepted; }

void Referee::on_commit(const std::string& server, db::Difference reported) {
  Contents after = world_.subject().contents();
  Session& session = sessions_[server];
  check_commit(session, after, reported);
  for (ItemNumber item = root_item; item < visible_.end(); ++item) {
    const bool is_deleted = visible_[item] != Contents::absent && after[item] == Contents::absent;
    if (is_deleted && world_.truth()[item] != Contents::absent) ++false_deletes_;
  }
  require(!rules_.forbid_false_deletes || false_deletes_ == 0,
          "G2: it deleted a valid item under a truthful marker");
  visible_ = std::move(after);
  session.lacks_much_since.reset();
  is_released_ = false;
}

void Referee::check_commit(const Session& session, const Contents& after, db::Difference reported) {
  if (!rules_.are_checked) return;
  require(session.told && session.told->contents == after,
          "G1: the graph is not what the server had after a whole reply");
  require(reported == difference_to(after), "G5: it reported something other than the difference");

  const std::optional<Marker> marker = session.told.value().valid_marker();
  const bool may_be_quiet = script_.options().end_of_rib == EndOfRib::quiet && after.has_links();
  require(marker || may_be_quiet || is_released_, "G2: it committed a server that is not confirmed");
  if (marker && marker->generation) {
    require(marker->generation >= generation_ || is_released_, "G4: it moved to an older generation");
    generation_ = marker->generation;
  }

  if (is_released_) return;
  require(after.has_links() || !visible_.has_links(), "Hold: it committed a bare root");
  const bool is_at_once = session.lacks_much_since > world_.now() - script_.options().quiet_period;
  require(!is_mass_delete(after) || (marker && !is_at_once),
          "Hold: it committed a mass delete without waiting");
}

void Referee::on_step(const Status& status) {
  require(world_.subject().size() == visible_.size(), "G1: the graph changed without a commit");
  require(!status.reason.empty(), "G6: the status gives no reason");
}

/// By now every server has long been complete and reachable.
void Referee::check_convergence() {
  const Status status = world_.subject().status();
  if (status.state != State::synced) {
    const auto session = std::ranges::find(status.sessions, status.server, &SessionStatus::server);
    require(session != status.sessions.end() && session->releasable &&
                status.reason.find("release") != std::string::npos,
            "G6: it neither converged nor said how to release it");
    world_.release(status.server, session->pending.deleted);
    world_.run_for(1s);
  }
  require(world_.subject().contents() == world_.truth(), "G6: it did not converge");
}

db::Difference Referee::difference_to(const Contents& after) const {
  db::Difference difference;
  for (ItemNumber item = root_item; item < std::max(visible_.end(), after.end()); ++item) {
    if (visible_[item] == after[item]) continue;
    if (visible_[item] == Contents::absent) {
      ++difference.added;
    } else {
      ++(after[item] == Contents::absent ? difference.deleted : difference.changed);
    }
  }
  return difference;
}

bool Referee::is_mass_delete(const Contents& after) const {
  const std::size_t deletes = difference_to(after).deleted;
  return deletes >= 100 && deletes * 4 > visible_.size();
}

}  // namespace ifmap::sim
