#include "tests/simulation/referee.hpp"

#include "db/src/versions/reader_id.hpp"

namespace ifmap_v1::sim {

using namespace std::chrono_literals;

/// A pause or a hang that is no longer than this can fall between two probes: a tenth of the quiet period,
/// and the second by which a probe may be late.
constexpr Duration blind_spot = 5500ms;

Outcome Referee::play(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) script_.run(line);
  world_.run_for(script_.options().hold_time + script_.options().refill_period + 200s);
  const Outcome outcome = outcome_;
  if (rules_.are_checked) {
    if (world_.publisher() != nullptr) world_.publisher()->check_convergence();
    check_convergence();
    check_old_view();
    if (script_.options().standby) check_standby();
  }
  return outcome;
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
  if (!truth_at_the_start_)
    truth_at_the_start_ = world_.database().older_than(world_.now() - script_.options().quiet_period);
  if (rules_.log != nullptr) on_log((is_subscription ? "subscribing to " : "asking ") + server);
  for (auto& [lost, others] : owed_a_try_) others.erase(server);
  if (!is_subscription) return;
  const std::set<std::string> skipped = std::exchange(owed_a_try_[server], {});
  require(std::ranges::none_of(skipped, [this](const std::string& other) { return listed_.contains(other); }),
          "G3: it went back to a lost server before trying every other");
  const bool has_a_source =
      std::ranges::any_of(sessions_, [](const auto& each) { return each.second.is_source; });
  sessions_[server] = {.is_beside_a_source = has_a_source};
}

void Referee::on_end(const std::string& server, bool failed) {
  const Status& status = world_.subject().status();
  const bool is_feeding = status.state == State::synced && status.server == server;
  require(failed || !is_feeding || !sessions_[server].is_source,
          "Handover: it closed a working session before another had committed");
  sessions_.erase(server);
  if (!failed) return;
  for (const std::string& other : listed_) {
    if (other != server && !world_.is_being_tried(other)) owed_a_try_[server].insert(other);
  }
}

void Referee::on_subscribed(const std::string& server) {
  ++outcome_.subscriptions;
  Session& session = sessions_.at(server);
  session.distortion = world_.server(server).distortion();
  session.snapshot_marker = world_.server(server).state().marker;
}

void Referee::on_reply_begin(const std::string& server) {
  sessions_.at(server).reply_open_since = world_.now();
}

void Referee::on_question(std::size_t items) {
  if (rules_.log != nullptr) on_log("asking the source of truth about " + std::to_string(items) + " items");
  kept_without_a_question_ = {};
  require(!world_.has_an_open_question(), "Truth: it asked two questions at once");
  const auto lacks_something = [this](const auto& entry) {
    const std::optional<ServerState>& told = entry.second.told;
    return told && difference_to(told->contents).deleted > 0;
  };
  require(visible_.size() == 0 || std::ranges::any_of(sessions_, lacks_something),
          "Truth: it asked though nothing was missing");
}

void Referee::check_kept_items_are_asked_about(Duration time) {
  const auto could_be_asked_about = [this](const auto& entry) {
    const Session& session = entry.second;
    return session.is_source && !session.reply_open_since && session.told->contents != visible_;
  };
  if (world_.is_paused() || world_.has_an_open_question() ||
      !std::ranges::any_of(sessions_, could_be_asked_about) ||
      world_.subject().status().state != State::synced)
    return;
  kept_without_a_question_ += time;
  require(kept_without_a_question_ <= 60s, "Truth: it kept items for a minute without asking");
}

void Referee::on_log(const std::string& message) {
  if (rules_.log != nullptr)
    *rules_.log << in_seconds(world_.now() - World::start_of_time) << ": " << message << '\n';
}

void Referee::on_time(Duration time) {
  if (script_.options().source_of_truth) check_kept_items_are_asked_about(time);
  if (world_.has_started() && visible_ != world_.truth()) {
    const auto is_current = [this](const auto& entry) {
      const Server::Faults& faults = entry.second.faults;
      return !faults.hung_since && !faults.trickles && !faults.refuses_logins &&
             entry.second.state().contents == world_.truth();
    };
    outcome_.stale += time;
    if (!world_.is_paused() && std::ranges::any_of(world_.servers(), is_current))
      outcome_.needlessly_stale += time;
  }
  for (auto& [server, session] : sessions_) {
    if (!session.told) continue;
    const bool is_attended = !world_.is_paused() && !world_.server(server).faults.hung_since;
    session.attended +=
        is_attended ? time : std::clamp<Duration>(blind_spot - session.unattended_for, 0s, time);
    session.unattended_for = is_attended ? 0s : session.unattended_for + time;
    if (!session.quiet_at && session.attended >= script_.options().quiet_period)
      session.quiet_at = world_.stamp();
  }
}

void Referee::on_reply(const std::string& server, std::span<const Update> updates, const ServerState& told) {
  Session& session = sessions_.at(server);
  // Comparing two states would miss an item that one reply both adds and deletes, as it can after a pause.
  for (const Update& update : updates) {
    if (update.kind == EntryKind::deleted && told.contents[update.item] == Contents::absent)
      session.deleted.insert(update.item);
  }
  if (!told.contents.has_links() || is_mass_delete(told.contents)) session.deleted.clear();
  session.told = told;
  session.reply_open_since.reset();
  if (!is_mass_delete(told.contents)) {
    session.lacks_much_since.reset();
  } else if (!session.lacks_much_since) {
    session.lacks_much_since = session.attended;
  }
}

void Referee::on_release(const std::string& /*server*/, bool accepted) { is_released_ = accepted; }

void Referee::on_commit(const std::string& server, db::Difference reported) {
  Contents after = world_.subject().contents();
  Session& session = sessions_[server];
  if (rules_.are_checked) check_commit(server, after, reported);
  for (ItemNumber item = root_item; item < std::max(visible_.end(), after.end()); ++item) {
    if (visible_[item] == after[item]) continue;
    if (after[item] == Contents::absent && world_.truth()[item] != Contents::absent) ++outcome_.false_deletes;
    committed_at_ = world_.now();
    for (auto& [name, other] : sessions_) {
      if (session.is_source && name != server) other.changed_beside_it.insert(item);
    }
  }
  for (auto& [name, other] : sessions_) {
    other.is_beside_a_source = true;
    if (session.is_source) continue;
    other.is_source = false;
    other.changed_beside_it.clear();
  }
  visible_ = std::move(after);
  if (rules_.are_checked && commits_++ % 4 == 0) check_old_view();
  newest_seen_ = std::max(newest_seen_, visible_.end());
  session.is_source = true;
  session.lacks_much_since.reset();
  // Under a digest, the reply that brought this commit may have gone on with a mass delete.
  if (rules_.require_whole_generations && is_mass_delete(session.told.value().contents))
    session.lacks_much_since = session.attended;
  is_released_ = false;
}

void Referee::check_commit(const std::string& server, const Contents& after, db::Difference reported) {
  const Session& session = sessions_.at(server);
  require(reported == difference_to(after), "G5: it reported something other than the difference");
  if (rules_.require_whole_generations) return check_whole_generation(session, after);
  const bool asks_the_truth = script_.options().source_of_truth != nullptr;
  const bool may_keep = asks_the_truth && !is_released_;
  require(session.told &&
              (may_keep ? with_kept_items(session.told->contents, after) : session.told->contents) == after,
          "G1: the graph is not what the server had after a whole reply");
  if (is_released_) return;

  const ServerState& told = session.told.value();
  const bool hides_a_reload =
      session.distortion.hides_a_later_write && told.marker == session.snapshot_marker;
  const std::optional<Marker> marker = hides_a_reload ? told.marker : told.valid_marker();
  const bool may_be_quiet = script_.options().end_of_rib == EndOfRib::quiet && after.has_links();
  require(marker || may_be_quiet, "G2: it committed a server that is not confirmed");
  if (!marker && asks_the_truth) check_against_the_truth(session, after);
  if (!marker && !session.is_source && !asks_the_truth) check_quiet_wait(server, after);
  if (!(marker && marker->generation) && !session.is_source) check_handover(session, after);
  if (marker && marker->generation) check_generation(session, *marker, after);
  check_hold(session, marker.has_value(), after);
}

/// There is no allowance here, for a stepped clock or for anything else.
void Referee::check_whole_generation(const Session& session, const Contents& after) {
  const std::optional<Marker>& marker = world_.subject().status().marker;
  require(marker && after == world_.database().sealed(marker->generation.value()).contents,
          "Digest: the graph is not a whole generation");
  require(std::exchange(generation_, marker->generation) <= marker->generation,
          "G4: it moved to an older generation");
  check_history(after);
  if (!is_released_) check_hold(session, true, after);
}

void Referee::check_hold(const Session& session, bool has_marker, const Contents& after) const {
  require(after.has_links() || !visible_.has_links(), "Hold: it committed a bare root");
  const bool is_at_once = session.lacks_much_since > session.attended - script_.options().quiet_period;
  require(!is_mass_delete(after) || (has_marker && !is_at_once),
          "Hold: it committed a mass delete without waiting");
}

void Referee::check_generation(const Session& session, const Marker& marker, const Contents& after) {
  require(marker.generation >= generation_, "G4: it moved to an older generation");
  if (rules_.forbid_false_deletes && !is_fooled_by_a_clock(session)) check_history(after);
  if (std::exchange(generation_, marker.generation) != marker.generation)
    generation_came_in_a_snapshot_ = generation_hides_a_write_ = false;
  if (marker == session.snapshot_marker) {
    generation_came_in_a_snapshot_ = true;
    generation_hides_a_write_ = generation_hides_a_write_ || session.distortion.hides_a_later_write;
  }
}

Contents Referee::with_kept_items(Contents told, const Contents& after) const {
  for (ItemNumber item = root_item; item < after.end(); ++item) {
    if (told[item] == Contents::absent && after[item] != Contents::absent) told.set(item, visible_[item]);
  }
  return told;
}

void Referee::check_against_the_truth(const Session& session, const Contents& after) const {
  const Contents& truth = world_.truth();
  const bool may_be_partial = visible_.size() > 0 || session.attended >= script_.options().refill_period;
  for (ItemNumber item = root_item; item < truth.end(); ++item) {
    if (truth[item] == Contents::absent || after[item] != Contents::absent) continue;
    require(visible_[item] == Contents::absent, "G2: it deleted what the source of truth has");
    require(may_be_partial || truth_at_the_start_.value()[item] == Contents::absent,
            "Truth: it was ready with part of the graph before a refill period");
  }
  require(session.is_source || !is_mass_delete(session.told.value().contents),
          "Hold: it took a server that lacks very much");
}

void Referee::check_old_view() {
  require(!old_view_ || Subject::contents_of(old_view_->view) == old_view_->contents,
          "G1: an open view has changed");
  const db::FreshReader as_if_on_another_thread;
  old_view_.emplace(world_.subject().graph(), visible_);
}

/// Of a server that only its silence confirms.
void Referee::check_quiet_wait(const std::string& name, const Contents& after) const {
  if (visible_.size() > 0 && difference_to(after).deleted == 0) return;
  const Session& session = sessions_.at(name);
  if (deletes_only_what_it_deleted_live(session, after)) return;
  require(session.quiet_at.has_value(), "G2: a wait ended that the client or the server had slept through");
  require(session.unattended_for <= blind_spot, "G2: a wait ended while the server hung");
  for (ItemNumber item = root_item; item < visible_.end(); ++item) {
    const bool is_deleted = visible_[item] != Contents::absent && after[item] == Contents::absent;
    require(!is_deleted || !world_.servers().at(name).has_had(item, session.quiet_at.value()),
            "G2: a wait ended before what had arrived was read");
  }
}

/// Such deletes need no quiet period from a session that has been open beside the source.
bool Referee::deletes_only_what_it_deleted_live(const Session& session, const Contents& after) const {
  if (!session.is_beside_a_source || visible_.size() == 0) return false;
  for (ItemNumber item = root_item; item < visible_.end(); ++item) {
    const bool is_deleted = visible_[item] != Contents::absent && after[item] == Contents::absent;
    if (is_deleted && !session.deleted.contains(item)) return false;
  }
  return true;
}

/// Without generations a session must still not undo what the client saw the source do beside it, until it
/// has had a quiet period to catch up.
void Referee::check_handover(const Session& session, const Contents& after) const {
  if (world_.now() - committed_at_ >= script_.options().quiet_period) return;
  for (const ItemNumber item : session.changed_beside_it) {
    const bool is_valid = world_.truth()[item] != Contents::absent;
    const bool goes_back =
        after[item] == Contents::absent
            ? visible_[item] != Contents::absent && is_valid
            : after[item] < visible_[item] || (visible_[item] == Contents::absent && !is_valid);
    require(!goes_back, "Handover: a successor that trailed the source took the graph back");
  }
}

/// An item's life is a rising version and then a delete, and numbers are given out in order and only once.
void Referee::check_history(const Contents& after) const {
  for (ItemNumber item = root_item; item < std::max(visible_.end(), after.end()); ++item) {
    const bool is_valid = world_.truth()[item] != Contents::absent;
    if (after[item] == Contents::absent) {
      require(visible_[item] == Contents::absent || !is_valid,
              "G2: it deleted a valid item under a truthful marker");
    } else if (visible_[item] == Contents::absent) {
      require(is_valid || item >= newest_seen_, "G4: it brought a deleted item back");
    } else {
      require(after[item] >= visible_[item], "G4: it went back to an older value");
    }
  }
}

/// The exception that docs/end-of-rib.md makes for a clock that has stepped, and no more.
bool Referee::is_fooled_by_a_clock(const Session& session) const {
  const std::optional<Marker> marker = session.told.value().marker;
  if (marker != session.snapshot_marker)
    return generation_hides_a_write_ && marker.value().generation == generation_;
  if (session.distortion.hides_a_later_write && session.told->marker_is_outdated) return true;
  if (marker.value().generation != generation_) return false;
  return generation_hides_a_write_ ||
         (generation_came_in_a_snapshot_ && session.distortion.postdates_an_earlier_one);
}

void Referee::on_step(const Status& status) {
  if (!rules_.are_checked) return;
  require(world_.subject().size() == visible_.size(), "G1: the graph changed without a commit");
  require(!status.reason.empty(), "G6: the status gives no reason");
  for (const SessionStatus& session : status.sessions) {
    const bool offers_a_release = session.releasable && session.reason.find("release") != std::string::npos;
    require((session.state != State::waiting && session.state != State::held) || session.until ||
                offers_a_release,
            "G6: a wait has no way out");
  }
  if (status.state != State::synced || !sessions_.contains(status.server)) return;
  const TimePoint since = sessions_.at(status.server).reply_open_since.value_or(world_.now());
  require(world_.now() - since <= script_.options().probe_timeout,
          "G6: it is synced to a server that trickles");
}

/// By now every server has long been complete and reachable, though one may trickle for ever.
void Referee::check_convergence() {
  const Status status = world_.subject().status();
  if (status.state != State::synced) {
    const auto session = std::ranges::find_if(status.sessions, [this](const SessionStatus& each) {
      return each.releasable && !world_.server(each.server).faults.trickles;
    });
    require(session != status.sessions.end(), "G6: it neither converged nor said how to release it");
    world_.release(session->server, session->pending.deleted);
    world_.run_for(1s);
  }
  require(world_.subject().contents() == world_.truth(), "G6: it did not converge");
}

/// If all servers are sound, one is a ready standby by now. A stepped clock may have voided a marker.
void Referee::check_standby() {
  const auto is_sound = [this](const auto& entry) {
    const Server& server = entry.second;
    const bool is_confirmed =
        script_.options().end_of_rib == EndOfRib::quiet ||
        (server.state().valid_marker() && !server.distortion().postdates_an_earlier_one);
    return is_confirmed && !server.faults.trickles;
  };
  if (!std::ranges::all_of(world_.servers(), is_sound) || world_.servers().size() < 2) return;
  world_.run_for(200s);  // A release may only just have ended a wait.
  const StandbyStatus standby = world_.subject().status().standby.value();
  // Only an operator's slip leaves a marker withdrawn in quiet mode, and nothing sets it again.
  require(standby.ready || standby.reason.ends_with("withdrawn"), "Standby: none is ready");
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

}  // namespace ifmap_v1::sim
