#include <algorithm>
#include <future>
#include <iostream>
#include <thread>

#include <fmt/format.h>

#include "ifmap/cli/commands.hpp"
#include "ifmap/client.hpp"
#include "ifmap/contrail_api.hpp"
#include "ifmap/mock/contrail_api.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {
namespace {

using namespace std::chrono_literals;

/// Real clients and two real servers. Every number that it prints is read from one of them.
class Story {
 public:
  explicit Story(std::size_t size) : items_{mock::generate(size)}, client_{client_options()} {}

  void tell() {
    start();
    restart_one();
    restart_both();
    refill();
    compare_failovers();
    stall_without_a_marker();
    std::cout << "\nValid items deleted by this client:  " << deleted_falsely_
              << "\nBy auditing right after reconnecting: " << audit_after_one_ << " in step 2, and "
              << audit_after_both_
              << " in step 3\nBy timing alone:                      " << deleted_by_timing_ << " in step 6\n";
  }

 private:
  void start() {
    for (mock::Server* server : {&a_, &b_}) {
      server->publish(items_);
      server->mark({"demo", 1});
    }
    std::cout << "1. Servers A (" << a_.url() << ") and B (" << b_.url() << ") each hold\n   "
              << items_.size() << " items and the end-of-RIB marker.\n";
    client_.start();
    await_synced(a_);
    report("The client synced with A.");
  }

  void restart_one() {
    std::cout << "\n2. A restarts, and takes clients again while it is only half filled.\n";
    const std::size_t subscriptions = a_.counters().subscriptions;
    a_.restart(std::span{items_}.first(items_.size() / 2));
    await_synced(b_);
    report("The client moved to B, and subscribed to A " +
           std::to_string(a_.counters().subscriptions - subscriptions) + " more times.");
    audit_after_one_ = held() - items_on(a_);
    std::cout << "   Going back to A and auditing at once would have deleted " << audit_after_one_
              << " valid items.\n";
  }

  void restart_both() {
    std::cout << "\n3. Now both restart. Neither is complete, so neither has the marker.\n";
    a_.restart(std::span{items_}.first(items_.size() / 2));
    b_.restart(std::span{items_}.first(items_.size() / 4));
    const Status status = await(client_, [](const Status& now) {
      return std::ranges::count(now.sessions, State::waiting, &SessionStatus::state) == 2;
    });
    report("The client listens to both, and waits.");
    audit_after_both_ = std::ranges::min(status.sessions, {}, [](const SessionStatus& s) {
                          return s.pending.deleted;
                        }).pending.deleted;
    for (const SessionStatus& session : status.sessions) {
      std::cout << "   " << (session.server == a_.url() ? 'A' : 'B') << " has " << session.items
                << " items: an audit against it would delete " << session.pending.deleted << ".\n";
    }
    deleted_falsely_ = status.counters.committed.deleted;
  }

  void refill() {
    const std::size_t gone = 3;
    std::cout << "\n4. Meanwhile " << gone
              << " items were really deleted. The publisher refills A and sets the marker.\n";
    a_.refill({items_.begin(), items_.end() - gone}, items_.size() / 20, 20ms, Marker{"demo", 2});
    await_synced(a_);
    report("Only now did the client audit.");
    deleted_falsely_ += items_on(a_) - held();
  }

  void compare_failovers() {
    std::cout << "\n5. Both are whole again. A stops just as a change reaches B.\n";
    flush_output();
    client_.stop();
    std::cout << "   The change arrived after " << time_a_failover(false)
              << ", because B was downloaded first.\n";
    std::cout << "   With a standby on B it arrived after " << time_a_failover(true) << ".\n";
  }

  std::string time_a_failover(bool has_standby) {
    for (mock::Server* server : {&a_, &b_}) {
      server->restart(items_);
      server->mark({"demo", 3});
    }
    ClientOptions options = client_options();
    options.standby = has_standby;
    std::promise<std::chrono::steady_clock::time_point> arrival;
    Client client{options};
    const db::Feed feed = client.graph().subscribe({.types = {"news"}}, [&](const db::Changes&) {
      arrival.set_value(std::chrono::steady_clock::now());
    });
    client.start();
    await(client, [](const Status& status) {
      return status.state == State::synced && (!status.standby || status.standby->ready);
    });

    b_.publish(
        std::vector<db::Item>{{config_root(), db::NodeId{"news", "today"}, contrail_metadata("link")}});
    b_.mark({"demo", 4});
    const auto start = std::chrono::steady_clock::now();
    a_.stop();
    await(client, [](const Status& status) { return status.marker == Marker{"demo", 4}; });
    const std::chrono::duration<double, std::milli> time = arrival.get_future().get() - start;
    return fmt::format("{:.1f} ms", time.count());
  }

  void stall_without_a_marker() {
    const std::size_t gone = 3;
    const std::size_t valid = items_.size() - gone;
    std::cout << "\n6. No publisher sets a marker, as in Contrail. A restarts, " << gone
              << " items are really deleted,\n   and the refill stalls at 90%.\n";
    flush_output();
    mock::ContrailApi api;
    api.hold(items_);
    a_.restart(items_);
    ClientOptions options = client_options();
    options.servers = {a_.url()};
    options.end_of_rib = EndOfRib::quiet;
    options.quiet_period = 500ms;
    Client by_timing{options};
    options.user = "another-control-node";
    options.source_of_truth = contrail_api({{api.url()}});
    Client asking{options};
    for (Client* client : {&by_timing, &asking}) {
      client->start();
      await(*client, [](const Status& status) { return status.state == State::synced; });
    }

    api.hold(std::span{items_}.first(valid));
    a_.restart(std::span{items_}.first(items_.size() * 9 / 10));
    const auto has_audited = [](const Status& status) { return status.counters.committed.deleted > 0; };
    const Status timed = await(by_timing, has_audited);
    const Status asked = await(asking, has_audited);
    deleted_by_timing_ = valid - by_timing.graph().read().counts().items();
    deleted_falsely_ += valid - asking.graph().read().counts().items();
    std::cout << "   A client that goes by timing alone deleted " << timed.counters.committed.deleted
              << " items.\n   One that asks Contrail's API deleted " << asked.counters.committed.deleted
              << ", and keeps " << asked.truth.value().kept << " until A sends them.\n";
  }

  void report(const std::string& what) {
    const db::Difference total = client_.status().counters.committed;
    std::cout << "   " << what << "\n   Added " << total.added - reported_.added << ", changed "
              << total.changed - reported_.changed << ", deleted " << total.deleted - reported_.deleted
              << "; it holds " << held() << " items.\n";
    reported_ = total;
    flush_output();
  }

  [[nodiscard]] std::size_t held() const { return client_.graph().read().counts().items(); }

  /// What a client that trusts any snapshot would be left with.
  static std::size_t items_on(const mock::Server& server) {
    const ClientOptions naive{.servers = {server.url()},
                              .user = "auditor",
                              .tls = {.pins = {server.certificate().pin}},
                              .end_of_rib = EndOfRib::none};
    return fetch(naive).value().graph.read().counts().items();
  }

  ClientOptions client_options() {
    return {.servers = {a_.url(), b_.url()},
            .user = "control-node",
            .tls = {.pins = {a_.certificate().pin, b_.certificate().pin}}};
  }

  void await_synced(const mock::Server& server) {
    await(client_, [&](const Status& status) {
      return status.state == State::synced && status.server == server.url();
    });
  }

  /// Polls, because a second session's progress changes no state and so calls no callback.
  static Status await(const Client& client, const std::function<bool(const Status&)>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + 5min;
    for (Status status = client.status();; status = client.status()) {
      if (condition(status)) return status;
      if (std::chrono::steady_clock::now() > deadline)
        throw Exception{{Cause::not_confirmed, "the demo is stuck: " + status.reason}};
      std::this_thread::sleep_for(5ms);
    }
  }

  std::vector<db::Item> items_;
  mock::Server a_;
  mock::Server b_;
  Client client_;
  db::Difference reported_;
  std::size_t deleted_falsely_ = 0;
  std::size_t audit_after_one_ = 0;
  std::size_t audit_after_both_ = 0;
  std::size_t deleted_by_timing_ = 0;
};

}  // namespace

Exit run(const Demo& demo) {
  Story{demo.items}.tell();
  flush_output();
  return Exit::done;
}

}  // namespace ifmap_v1::cli
