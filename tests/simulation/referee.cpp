// The part of Referee that follows the events, and checks the status.

#include "tests/simulation/referee.hpp"

#include <array>

#include "db/src/versions/reader_id.hpp"

namespace ifmap_v1::sim {

using namespace std::chrono_literals;

Outcome Referee::play(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) script_.run(line);
  world_.run_for(1400s);
  const Outcome outcome = outcome_;
  if (!rules_.are_checked) return outcome;
  if (world_.publisher() != nullptr) world_.publisher()->check_convergence();
  const auto trickles = [](const auto& entry) { return entry.second.faults.trickles; };
  require(!world_.is_fetching() || std::ranges::any_of(world_.servers(), trickles),
          "G6: a fetch has not ended");
  if (!world_.has_started() || world_.is_fetching()) return outcome;
  world_.exhaust_memory_in_a_commit(false);
  check_convergence();
  check_old_view();
  if (script_.options().standby) check_standby();
  return outcome;
}

void Referee::require(bool holds, const char* promise, ItemNumber item) const {
  if (holds || !rules_.are_checked) return;
  throw Violation{std::string{promise} + (item == 0 ? "" : ", item " + std::to_string(item)) + ", at " +
                  in_seconds(world_.now() - World::start_of_time)};
}

void Referee::on_exit(bool leaves_a_cache) {
  if (rules_.log != nullptr) on_log("the client exits");
  old_view_.reset();
  sessions_.clear();
  owed_a_try_.clear();
  truth_at_the_start_.reset();
  has_been_synced_ = has_api_been_troubled_ = false;
  if (!leaves_a_cache) visible_ = {};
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
  sessions_[server] = {};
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
  session.subscribed_at = world_.now();
  const Contents& held = world_.server(server).state().contents;
  for (ItemNumber item = root_item; asks_the_truth() && item < held.end(); ++item) {
    if (held[item] != world_.truth()[item]) session.outdated_in_its_snapshot.set(item, held[item]);
  }
}

void Referee::on_reply_begin(const std::string& server) {
  sessions_.at(server).reply_open_since = world_.now();
}

void Referee::on_question(const sync::Ask& action) {
  constexpr std::array subjects{"which items exist", "which values are current", "what is lacking",
                                "what differs"};
  if (rules_.log != nullptr)
    on_log(std::string{"asking the source of truth "} + subjects.at(action.question.index()));
  require(!world_.has_an_open_question(is_about_disputes(action)), "Truth: it asked two questions at once");
  if (!is_about_disputes(action)) return;
  kept_without_a_question_ = {};
  const auto differs = [this](const auto& entry) {
    return entry.second.told && entry.second.told->contents != visible_;
  };
  require(std::ranges::any_of(sessions_, differs), "Truth: it asked though no server differed");
}

void Referee::on_log(const std::string& message) {
  if (rules_.log != nullptr)
    *rules_.log << in_seconds(world_.now() - World::start_of_time) << ": " << message << '\n';
}

void Referee::on_time(Duration time) {
  has_api_been_troubled_ = has_api_been_troubled_ || world_.database().is_troubled();
  // To the client, an answer that waits out its pause is a slow one.
  if (world_.database().is_troubled() || (world_.is_paused() && world_.has_an_open_question(false)))
    api_troubled_until_ = world_.now() + time;
  slowest_answer_ = std::max(slowest_answer_, world_.database().faults.answer_time);
  has_api_lagged_ = has_api_lagged_ || world_.database().faults.lag > 0s;
  has_api_kept_deleted_items_ = has_api_kept_deleted_items_ || world_.database().faults.lag_of_deletes > 0s;
  measure_staleness(time);
  if (rules_.are_checked) check_changes_flow(time);
  if (asks_the_truth()) check_kept_items_are_asked_about(time);
  if (asks_the_truth()) check_staleness_is_noticed(time);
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
  const bool is_followed = session.is_source && world_.subject().status().state == State::synced;
  bool is_purged = is_bare_root(told.contents) || is_mass_delete(told.contents);
  // Comparing two states would miss an item that one reply both adds and deletes, as it can after a pause.
  for (const Update& update : updates) {
    const bool is_delete = update.kind == EntryKind::deleted;
    if (update.item == marker_item) session.has_withdrawn_its_marker = is_delete;
    if (update.item == root_item && is_delete) is_purged = true;
    if (update.item <= root_item || !is_delete || told.contents.has(update.item)) continue;
    session.deleted.insert(update.item);
    if (asks_the_truth() && world_.truth().has(update.item)) wrongly_deleted_.insert(update.item);
    if (session.is_source) session.deleted_as_source.insert(update.item);
    const bool has_agreed = session.told && session.told->contents[update.item] == visible_[update.item];
    if (is_followed && has_agreed && !world_.shape().bag.contains(update.item))
      session.undisputed_deletes.try_emplace(update.item);
  }
  session.deleted_until_its_last_reply = session.deleted.size();
  if (is_purged) {
    session.deleted.clear();
    session.deleted_as_source.clear();
    session.undisputed_deletes.clear();
  }
  session.told = told;
  session.is_unchecked = true;
  session.reply_open_since.reset();
}

void Referee::on_release(const std::string& /*server*/, bool accepted) {
  is_released_ = accepted;
  has_been_released_ = has_been_released_ || accepted;
}

void Referee::on_commit(const std::string& server, db::Difference reported) {
  Contents after = world_.subject().contents();
  const Session& session = sessions_[server];
  if (rules_.are_checked) check_commit(server, after, reported);
  remember_commit(session, after);
  visible_ = std::move(after);
  if (rules_.are_checked && commits_++ % 4 == 0) check_old_view();
  for (auto& [name, other] : sessions_) other.is_source = name == server;
  if (!asks_the_truth()) is_released_ = false;  // A source of truth is asked first, so there may be several.
}

void Referee::remember_commit(const Session& session, const Contents& after) {
  if (is_released_) past_ = {.newest = std::move(past_.newest)};
  const bool has_proof = is_released_ || asks_the_truth() || rules_.require_whole_generations;
  while (!past_.sizes.empty() && (has_proof || past_.sizes.front().first < world_.now() - delete_window))
    past_.sizes.pop_front();
  if (!has_proof) past_.sizes.emplace_back(world_.now(), real_size(visible_));

  for (ItemNumber item = root_item; item < std::max(visible_.end(), after.end()); ++item) {
    const bool is_valid = world_.truth().has(item);
    if (past_.falsely_deleted.has(item) && (after.has(item) || !is_valid))
      past_.falsely_deleted.set(item, Contents::absent);
    if (visible_[item] == after[item]) continue;
    past_.newest.set(item, std::max(past_.newest[item], after[item]));
    if (after.has(item)) {
      if (visible_.has(item)) past_.replaced.emplace(item, visible_[item]);
    } else if (is_valid) {
      ++outcome_.false_deletes;
      past_.falsely_deleted.set(item, 1);
    } else if (session.deleted_as_source.contains(item) || asks_the_truth()) {
      past_.seen_deleted.set(item, visible_[item]);
    }
  }
  const std::size_t lost = past_.falsely_deleted.size() - past_.falsely_deleted.count(world_.shape().bag);
  if (lost * 4 > real_size(after) + lost) outcome_.has_lost_a_quarter = true;
  require(!outcome_.has_lost_a_quarter || !rules_.forbid_large_losses || has_been_released_,
          "Hold: it lost over a quarter of the graph");
}

void Referee::check_old_view() {
  require(!old_view_ || contents_of(old_view_->view) == old_view_->contents, "G1: an open view has changed");
  const db::FreshReader as_if_on_another_thread;
  old_view_.emplace(world_.subject().graph(), visible_);
}

void Referee::on_step(const Status& status) {
  if (!rules_.are_checked) return;
  if (rules_.log != nullptr && std::exchange(last_reason_, status.reason) != status.reason)
    on_log(status.server + ": " + std::string{to_string(status.state)} + " (" + status.reason + ")");
  require(world_.subject().size() == real_size(visible_), "G1: the graph changed without a commit");
  require(!status.reason.empty(), "G6: the status gives no reason");
  const bool calls_a_server_stale =
      std::ranges::count(status.sessions, Doubt::stale, &SessionStatus::doubt) > 0;
  require(!calls_a_server_stale || !rules_.forbid_stale_verdicts, "Truth: it called a healthy server stale");
  require(status.doubt != Doubt::stale || status.stale_since, "G6: it does not say since when it is stale");
  for (const SessionStatus& session : status.sessions) {
    if (session.state != State::waiting && session.state != State::held) continue;
    const auto offers = [&](Remedy remedy) { return std::ranges::count(session.remedies, remedy) > 0; };
    require(session.doubt && !session.ground, "G6: a wait has no cause");
    require(
        offers(Remedy::time) == session.until.has_value() && offers(Remedy::release) == session.releasable,
        "G6: a wait's remedies are not what it offers");
    // No release overrides the source of truth, which is asked until it gives way.
    require(session.until || session.releasable || (offers(Remedy::truth) && asks_the_truth()),
            "G6: a wait has no way out");
  }
  if (status.state != State::synced || !sessions_.contains(status.server)) return;
  check_status_of_source(status, sessions_.at(status.server));
}

void Referee::check_status_of_source(const Status& status, Session& source) {
  require(world_.now() - source.reply_open_since.value_or(world_.now()) <= script_.options().probe_timeout,
          "G6: it is synced to a server that trickles");
  require(status.ground.has_value(), "G6: it is synced on no ground");
  if (!source.reply_open_since && !rules_.require_whole_generations && source.is_unchecked) {
    const auto [added, changed, deleted] = difference_to(source.told.value().contents);
    // Live deletes and new values may be waiting for an answer.
    std::size_t shown = asks_the_truth() ? source.deleted_until_its_last_reply : 0;
    for (const Dispute& dispute : status.disputes) shown += dispute.items;
    require((asks_the_truth() ? 0 : added + changed) + deleted <= shown,
            "G6: it differs from its server, and does not say so");
    source.is_unchecked = false;
  }
  const std::optional<ItemRange> left_out = world_.server(status.server).leaves_out;
  require(!left_out || world_.truth().count(*left_out) == 0 || has_been_released_ ||
              !source.told.value().contents.has(left_out->first - 1),
          "Depth: it is synced to a server that leaves out the far end of the graph");

  const bool is_start = !std::exchange(has_been_synced_, true);
  if (!is_start || !asks_the_truth() || has_api_been_troubled_ || has_been_released_) return;
  for (ItemNumber item = root_item + 1; item < truth_at_the_start_.value().end(); ++item) {
    const bool is_due = truth_at_the_start_->has(item) && world_.truth().has(item);
    // The cache remembers what a lagging API has called outdated.
    const bool is_disputed = (wrongly_deleted_.contains(item) || has_api_lagged_) && !status.disputes.empty();
    require(!is_due || visible_.has(item) || is_disputed || world_.shape().bag.contains(item),
            "Truth: it was ready with part of the graph");
  }
}

/// By now every server has long been complete and reachable, though one may trickle for ever.
void Referee::check_convergence() {
  const Status status = world_.subject().status();
  if (status.state != State::synced || !status.disputes.empty()) {
    const auto session = std::ranges::find_if(status.sessions, [this](const SessionStatus& each) {
      return each.releasable && !world_.server(each.server).faults.trickles &&
             !world_.server(each.server).leaves_out;
    });
    require(session != status.sessions.end(), "G6: it neither converged nor said how to release it");
    world_.release(session->server, session->pending.deleted);
    world_.run_for(60s);  // A source of truth may have to be asked again.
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
    return is_confirmed && !server.faults.trickles && !server.leaves_out;
  };
  if (!std::ranges::all_of(world_.servers(), is_sound) || world_.servers().size() < 2) return;
  world_.run_for(200s);  // A release may only just have ended a wait.
  const StandbyStatus standby = world_.subject().status().standby.value();
  // Only an operator's slip leaves a marker withdrawn in quiet mode, and nothing sets it again.
  require(standby.ready || standby.reason.ends_with("withdrawn"), "Standby: none is ready");
}

}  // namespace ifmap_v1::sim
