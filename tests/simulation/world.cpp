#include "tests/simulation/world.hpp"

#include <span>
#include <stdexcept>
#include <utility>

#include "ifmap/sync/single_fetch.hpp"

namespace ifmap_v1::sim {

using sync::SessionId;

Subject& World::subject() const {
  if (!subject_) throw std::invalid_argument{"the client has not been started"};
  return *subject_;
}

void World::start(std::unique_ptr<Subject> subject, bool may_be_behind) {
  if (subject_) {
    const Status& status = subject_->status();
    const bool leaves_a_cache = status.cached || status.counters.commits > 0;
    if (leaves_a_cache) subject->resume_from(*subject_, may_be_behind, now_);
    end_client(leaves_a_cache);
  }
  subject_ = std::move(subject);
  list(listing_);
}

void World::fetch(std::unique_ptr<Subject> subject) {
  start(std::move(subject));
  is_fetching_ = true;
}

void World::end_client(bool leaves_a_cache) {
  connections_.clear();
  answers_.clear();
  is_paused_ = is_fetching_ = false;
  observer_->on_exit(leaves_a_cache);
  subject_.reset();
}

void World::exhaust_memory() {
  if (!subject_ || is_paused_) return;
  for (const auto& [id, connection] : connections_) {
    if (connection.is_subscription) observer_->on_end(connection.server, true);
  }
  connections_.clear();
  answers_.clear();
  subject_->core().on_all_failed({Cause::disconnected, "out of memory"}, now_);
}

void World::list(const discovery::Listing& listing) {
  listing_ = listing;
  if (!subject_ || is_paused_) return;
  observer_->on_listing(listing);
  subject_->on_listing(listing, now_);
}

void World::release(const std::string& server, std::size_t deletes) {
  observer_->on_release(server, static_cast<bool>(subject().core().release(server, deletes)));
}

void World::move_to(const std::string& server) {
  if (!subject().core().move_to(server, now_)) observer_->on_release(server, false);
}

void World::resume() {
  if (!std::exchange(is_paused_, false)) return;
  resumed_at_ = now_;
  list(listing_);
}

bool World::is_being_tried(const std::string& server) const {
  return std::ranges::any_of(connections_, [&](const auto& entry) { return entry.second.server == server; });
}

void World::pass_time(TimePoint until) {
  if (until <= now_) return;
  observer_->on_time(until - now_);
  now_ = until;
}

void World::run_for(Duration time) {
  const TimePoint end = now_ + time;
  // Nothing that the client does affects the publisher.
  for (Deadline next; publisher_ && (next = publisher_->act()) && *next <= end;) run_client_until(*next);
  run_client_until(end);
}

void World::run_client_until(TimePoint end) {
  if (is_paused_) {
    for (auto& [id, connection] : connections_) answer_poll(connection);
  }
  for (int steps_at_once = 0; subject_ && !is_paused_;) {
    if (++steps_at_once > 10'000) throw std::runtime_error{"the client spins without letting time pass"};
    decide();
    if (is_fetching_ &&
        (subject_->status().state == State::synced || sync::has_tried_all(subject_->core().roster(), now_))) {
      end_client(false);
      break;
    }
    next_due_ = subject_->deadline();
    // One event at a time, with a decision after each, as in the real client.
    if (deliver_answer()) continue;
    if (std::ranges::any_of(connections_,
                            [this](auto& entry) { return progress(entry.first, entry.second); }))
      continue;
    if (!next_due_ || *next_due_ > end) break;
    if (*next_due_ > now_) steps_at_once = 0;
    pass_time(*next_due_);
  }
  pass_time(end);
}

void World::ask(const sync::Ask& action) {
  observer_->on_question(action);
  answers_.push_back({now_ + database_.faults.answer_time, action,
                      sync::put(action.question, database_, subject_->graph(), {})});
}

bool World::has_an_open_question(bool about_disputes) const {
  return std::ranges::any_of(
      answers_, [&](const Answer& answer) { return is_about_disputes(answer.action) == about_disputes; });
}

bool World::deliver_answer() {
  if (api_changed_at_ && !has_an_open_question(false)) {
    next_due_ = earliest(next_due_, *api_changed_at_ + probe_interval);
    if (now_ >= *api_changed_at_ + probe_interval) {
      api_changed_at_.reset();
      subject_->core().on_truth_probed(database_.probe(subject_->graph().read(), {}));
      return true;
    }
  }
  const auto first = std::ranges::min_element(answers_, {}, &Answer::arrives);
  if (first == answers_.end()) return false;
  next_due_ = earliest(next_due_, first->arrives);
  if (now_ < first->arrives) return false;
  Answer answer = std::move(*first);
  answers_.erase(first);
  subject_->on_truth_reply(answer.action, std::move(answer.reply), now_);
  return true;
}

bool World::progress(SessionId id, Connection& connection) {
  const Server& server = servers_.at(connection.server);
  const auto is_due = [this](TimePoint when) {
    next_due_ = earliest(next_due_, when);
    return now_ >= when;
  };

  if (server.faults.is_down || (connection.life && connection.life != server.life())) {
    fail(id, Cause::disconnected, "the server closed the connection");
  } else if (server.faults.hung_since) {
    const TimePoint silent_since = std::max({*server.faults.hung_since, connection.opened, resumed_at_});
    if (!is_due(silent_since + time_to_notice_a_hang)) return false;
    fail(id, Cause::timed_out, "timed out");
  } else if (!connection.life) {
    const Duration needed = connection.is_subscription ? server.faults.subscribe_time : Duration{};
    if (!is_due(connection.opened + std::min(needed, connection.setup_limit))) return false;
    end_setup(id, connection, needed);
  } else if (connection.probed_at) {
    // Ahead of the poll's reply, which is the worst order for a client that trusts a probe too soon.
    answer_poll(connection);
    const TimePoint sent_at = std::exchange(connection.probed_at, std::nullopt).value();
    subject_->on_answer(id, {sent_at, connection.reply.has_value(), server.is_embedded}, now_);
  } else if (connection.reply && !connection.reply->has_begun) {
    begin_reply(id, connection.server, *connection.reply);
  } else if (connection.reply) {
    if (server.faults.trickles || !is_due(connection.reply->ends)) return false;
    end_reply(id, connection);
  } else if (connection.is_owed_a_snapshot && is_due(connection.opened + time_to_notice_a_hang)) {
    fail(id, Cause::timed_out, "timed out");
  } else {
    answer_poll(connection);
    if (!connection.reply) return report_as_a_relay_when_due(id, connection);
    begin_reply(id, connection.server, *connection.reply);
  }
  return true;
}

void World::end_setup(SessionId id, Connection& connection, Duration needed) {
  if (needed <= connection.setup_limit) return log_in(id, connection);
  observer_->on_end(connections_.extract(id).mapped().server, true);
  subject_->on_setup_timeout(id, {Cause::timed_out, "timed out"}, now_);
}

void World::log_in(SessionId id, Connection& connection) {
  Server& server = servers_.at(connection.server);
  if (server.faults.refuses_logins) return fail(id, Cause::unauthorized, "wrong password");
  if (!connection.is_subscription) {
    subject_->core().on_marker_read(id, {server.state().valid_marker(), server.is_embedded}, now_);
    connections_.erase(id);
    return;
  }
  connection.life = server.life();
  connection.log_position = server.log().size();
  observer_->on_subscribed(connection.server);
  subject_->core().on_subscribed(id, server.leaves_out.has_value(), now_);
  report_as_a_relay_when_due(id, connection);
  connection.probed_at = now_;
  connection.is_owed_a_snapshot = std::exchange(server.faults.drops_next_snapshot, false);
  if (!connection.is_owed_a_snapshot) send_reply(connection, server.snapshot(), true);
}

bool World::report_as_a_relay_when_due(SessionId id, Connection& connection) {
  const Server& server = servers_.at(connection.server);
  if (!server.relayed_ground) return false;
  if (now_ < connection.next_report) {
    next_due_ = earliest(next_due_, connection.next_report);
    return false;
  }
  const auto age =
      std::chrono::floor<std::chrono::milliseconds>(now_ - server.faults.cut_off_since.value_or(now_));
  const std::string header =
      "ground=" + server.relayed_ground.value() + ", age=" + std::to_string(age.count());
  subject_->core().on_relay_report(id, protocol::read_relay_report(header).value(), now_);
  connection.next_report = now_ + probe_interval;
  return true;
}

/// With the changes so far, if there are any. Later ones wait for the next poll.
void World::answer_poll(Connection& connection) {
  const Server& server = servers_.at(connection.server);
  if (connection.reply || connection.life != server.life() || server.faults.hung_since) return;
  std::vector<Update> unsent;
  std::ranges::remove_copy_if(std::span{server.log()}.subspan(connection.log_position),
                              std::back_inserter(unsent), &Update::is_unreported);
  if (!unsent.empty()) send_reply(connection, std::move(unsent), false);
}

void World::send_reply(Connection& connection, std::vector<Update> updates, bool is_snapshot) {
  const Server& server = servers_.at(connection.server);
  connection.log_position = server.log().size();
  connection.reply = {std::move(updates), server.state(), is_snapshot, now_ + server.faults.reply_time};
}

void World::begin_reply(SessionId id, const std::string& server, Reply& reply) {
  reply.has_begun = true;
  observer_->on_reply_begin(server);
  subject_->on_open_reply(id, now_);
  for (const Update& update : std::span{reply.updates}.first((reply.updates.size() + 1) / 2))
    deliver(id, update);
}

void World::end_reply(SessionId id, Connection& connection) {
  if (std::exchange(servers_.at(connection.server).faults.cuts_next_reply, false)) {
    return fail(id, Cause::disconnected, "the server closed the connection in the middle of a reply");
  }
  const Reply reply = std::exchange(connection.reply, std::nullopt).value();
  for (const Update& update : std::span{reply.updates}.last(reply.updates.size() / 2)) deliver(id, update);
  observer_->on_reply(connection.server, reply.updates, reply.state);
  subject_->on_open_reply(id, std::nullopt);
  subject_->on_reply_end(id, reply.is_snapshot, now_);
}

void World::deliver(SessionId id, const Update& update) {
  const bool is_in_the_bag = shape().bag.contains(update.item);
  if (is_in_the_bag && update.replaces != Contents::absent)
    subject_->on_entry(id,
                       entry_of({EntryKind::deleted, update.item, update.replaces, update.time}, shape()));
  if (update.item <= root_item || is_in_the_bag || shape().chain.contains(update.item))
    return subject_->on_entry(id, entry_of(update, shape()));
  // Nearly all are links, so their strings are used again.
  link_.kind = update.kind;
  link_.timestamp = update.time;
  link_.item.peer.value().name = std::to_string(update.item);
  link_.item.metadata.value.content = std::to_string(update.version);
  subject_->on_entry(id, link_);
}

void World::fail(SessionId id, Cause cause, const std::string& message) {
  const Connection connection = std::move(connections_.extract(id).mapped());
  if (connection.is_subscription) observer_->on_end(connection.server, true);
  subject_->on_failure(id, {cause, message}, now_);
}

void World::decide() {
  int commits = 0;
  for (bool has_committed = true; has_committed;) {
    if (++commits > 100) throw std::runtime_error{"the client commits for ever"};
    const std::vector<sync::Action> actions = subject_->advance(now_);
    for (const sync::Action& action : actions) perform(action);
    has_committed = !actions.empty() && std::holds_alternative<sync::Commit>(actions.back());
  }
  observer_->on_step(subject_->status());
}

void World::commit(const sync::Commit& action) {
  if (std::exchange(fails_next_commit_, false)) return exhaust_memory();
  // The client cannot know which items of its first graph are new, and docs/source-of-truth.md says so.
  if (subject_->size() == 0) database_.catch_up();
  observer_->on_commit(action.server, subject_->commit(action, now_));
}

void World::perform(const sync::Action& action) {
  const auto connect = [this](SessionId id, const std::string& server, bool is_subscription,
                              Duration setup_limit) {
    observer_->on_attempt(server, is_subscription);
    connections_.emplace(id, Connection{server, is_subscription, now_, setup_limit});
  };
  if (const auto* subscribe = std::get_if<sync::Subscribe>(&action))
    connect(subscribe->id, subscribe->server, true, subscribe->setup_limit);
  if (const auto* read = std::get_if<sync::ReadMarker>(&action)) connect(read->id, read->server, false, {});
  if (const auto* probe = std::get_if<sync::Probe>(&action)) connections_.at(probe->id).probed_at = now_;
  if (const auto* log = std::get_if<sync::Log>(&action)) observer_->on_log(log->message);
  if (const auto* question = std::get_if<sync::Ask>(&action)) ask(*question);
  if (const auto* due = std::get_if<sync::Commit>(&action)) commit(*due);
  if (const auto* close = std::get_if<sync::Close>(&action)) {
    const auto closed = connections_.extract(close->id);
    if (closed && closed.mapped().is_subscription) observer_->on_end(closed.mapped().server, false);
  }
}

}  // namespace ifmap_v1::sim
