#include "tests/simulation/publishing.hpp"

#include "ifmap/protocol/marker_item.hpp"
#include "tests/simulation/items.hpp"
#include "tests/simulation/violation.hpp"
#include "tests/simulation/world.hpp"

namespace ifmap_v1::sim {
namespace {

constexpr const char* publisher_id = "publisher";

void promise(bool holds, const char* what) {
  if (!holds) throw Violation{std::string{"Publisher: "} + what};
}

void tell(publisher::Feeder& feeder, const Update& update) {
  Entry entry = entry_of(update);
  entry.publisher_id = publisher_id;
  feeder.on_entries({&entry, 1});
}

}  // namespace

Publishing::Publishing(World& world, std::uint64_t seed) : world_{&world} {
  const std::uint64_t generation = world.database().last_generation();
  given_ = world.database().sealed(generation).contents;
  db::Graph graph;
  db::Stage stage{graph};
  for (ItemNumber item = root_item; item < given_.end(); ++item) {
    if (given_[item] != Contents::absent) stage.update(item_of(item, given_[item]));
  }
  stage.commit();
  desired_.replace(graph, generation).check();
  for (const auto& [name, server] : world.servers()) feeds_.emplace_back(options_, name, seed++);
  hand_over_goal();
}

void Publishing::follow_database() {
  const Contents& truth = world_->truth();
  Batch batch;
  for (ItemNumber item = root_item; item < std::max(given_.end(), truth.end()); ++item) {
    if (given_[item] == truth[item]) continue;
    (truth[item] == Contents::absent ? batch.deletes : batch.updates).push_back(item_of(item, truth[item]));
  }
  given_ = truth;
  desired_.apply(batch, world_->database().last_generation()).check();
  hand_over_goal();
}

void Publishing::hand_over_goal() {
  for (Feed& feed : feeds_) feed.feeder.on_goal(desired_.goal().value());
}

const PublishedServer& Publishing::status(const std::string& server) const {
  const auto found = std::ranges::find(feeds_, server, &Feed::server);
  if (found == feeds_.end()) throw std::invalid_argument{"the publisher does not feed " + server};
  return found->feeder.status();
}

void Publishing::check_convergence() const {
  const std::uint64_t last = world_->database().last_generation();
  const Marker marker{{}, last, world_->database().sealed(last).digest};
  for (const Feed& feed : feeds_) {
    const Server& server = world_->server(feed.server);
    if (server.faults.refuses_logins || server.faults.hung_since) continue;
    const ServerState& state = server.state();
    promise(state.contents == world_->truth() && state.valid_marker() == marker, "a server did not converge");
    promise(feed.feeder.status().state == PublishedServer::State::current && feed.feeder.published() == last,
            "its status does not say that a server has converged");
  }
}

Deadline Publishing::act() {
  next_due_.reset();
  for (Feed& feed : feeds_) {
    int steps_at_once = 0;
    do {
      promise(++steps_at_once < 10'000, "it spins without letting time pass");
      decide(feed);
    } while (feed.connection && progress(feed, *feed.connection));
    next_due_ = earliest(next_due_, feed.feeder.deadline());
  }
  return next_due_;
}

void Publishing::decide(Feed& feed) {
  const TimePoint now = world_->now();
  for (publisher::Action& action : feed.feeder.advance(now)) {
    if (std::holds_alternative<publisher::Subscribe>(action)) feed.connection = Connection{now};
    if (std::holds_alternative<publisher::Close>(action)) feed.connection.reset();
    if (std::holds_alternative<publisher::Probe>(action)) feed.connection.value().probed_at = now;
    if (const auto* log = std::get_if<publisher::Log>(&action)) world_->log("publisher: " + log->message);
    if (auto* publish = std::get_if<publisher::Publish>(&action)) {
      promise(!feed.connection.value().request, "it sent two requests at once");
      const Duration time = world_->server(feed.server).faults.publish_time;
      feed.connection->request = Request{std::move(*publish), now + (time / 2), now + time};
    }
  }
}

bool Publishing::is_due(TimePoint when) {
  if (world_->now() < when) next_due_ = earliest(next_due_, when);
  return world_->now() >= when;
}

bool Publishing::progress(Feed& feed, Connection& connection) {
  Server& server = world_->server(feed.server);
  std::optional<Request>& request = connection.request;
  if (server.faults.is_down || (connection.life && connection.life != server.life())) {
    fail(feed, {Cause::disconnected, "the server closed the connection"});
  } else if (server.faults.hung_since) {
    if (!is_due(std::max(*server.faults.hung_since, connection.opened) + World::time_to_notice_a_hang))
      return false;
    fail(feed, {Cause::timed_out, "timed out"});
  } else if (!connection.life) {
    log_in(feed, connection);
  } else if (request && request->has_arrived && is_due(request->is_answered)) {
    request.reset();
    feed.feeder.on_acknowledged(world_->now());
  } else if (connection.log_position < server.log().size()) {
    answer_poll(feed, connection);
  } else if (request && !request->has_arrived && is_due(request->arrives)) {
    request->has_arrived = true;
    carry_out(request->publish, server, connection);
  } else if (connection.probed_at) {
    feed.feeder.on_answer({*std::exchange(connection.probed_at, std::nullopt)}, world_->now());
  } else {
    return false;
  }
  return true;
}

void Publishing::log_in(Feed& feed, Connection& connection) {
  const Server& server = world_->server(feed.server);
  if (server.faults.refuses_logins) return fail(feed, {Cause::unauthorized, "wrong password"});
  connection.life = server.life();
  connection.log_position = connection.own_writes_until = server.log().size();
  feed.feeder.on_subscribed(publisher_id);
  for (const Update& update : server.snapshot()) tell(feed.feeder, update);
  feed.feeder.on_reply_end(true, world_->now());
}

/// irond leaves deletes unreported only behind a cut link, which it does report. So another's deletes are
/// never hidden from the publisher altogether.
void Publishing::answer_poll(Feed& feed, Connection& connection) {
  const std::vector<Update>& log = world_->server(feed.server).log();
  for (std::size_t& next = connection.log_position; next < log.size(); ++next) {
    const bool is_own_delete = connection.own_deletes.erase(next) > 0;
    if (!log[next].is_unreported || !is_own_delete) tell(feed.feeder, log[next]);
  }
  feed.feeder.on_reply_end(false, world_->now());
}

void Publishing::carry_out(const publisher::Publish& publish, Server& server, Connection& connection) {
  const bool has_been_alone = connection.own_writes_until == server.log().size();
  const bool deletes = publish.kind == publisher::Publish::Kind::deletes;
  for (const db::Item& item : publish.items) {
    if (protocol::is_marker(item.metadata)) {
      promise(publish.items.size() == 1, "the marker shared a request");
      if (deletes) server.mark(std::nullopt, world_->stamp());
      if (!deletes) set_marker(item, server, connection);
    } else if (deletes) {
      promise(world_->truth()[number_of(item)] == Contents::absent, "it deleted a valid item");
      if (server.state().contents[number_of(item)] != Contents::absent)
        connection.own_deletes.insert(server.log().size());
      server.put(number_of(item), Contents::absent, world_->stamp());
    } else {
      const auto version = static_cast<Contents::Version>(std::stoul(item.metadata.value.content));
      promise(!has_been_alone || server.state().contents[number_of(item)] != version,
              "it sent what the server had");
      server.put(number_of(item), version, world_->stamp());
    }
  }
  if (has_been_alone) connection.own_writes_until = server.log().size();
}

/// What someone else does while a request is on its way is beyond the publisher.
void Publishing::set_marker(const db::Item& item, Server& server, const Connection& connection) {
  const Marker marker = protocol::read_marker(item.metadata).value();
  const Database::Generation& sealed = world_->database().sealed(marker.generation.value());
  promise(marker.digest == sealed.digest, "its digest is not that of the database");
  if (connection.own_writes_until == server.log().size()) {
    promise(server.state().contents == sealed.contents, "it marked a server that was not whole");
    promise(server.state().marker.value_or(Marker{}).generation <= marker.generation,
            "it took a generation back");
  }
  server.mark(marker, world_->stamp());
}

void Publishing::fail(Feed& feed, const Error& error) {
  feed.connection.reset();
  feed.feeder.on_failure(error, world_->now());
}

}  // namespace ifmap_v1::sim
