#pragma once

#include <initializer_list>

#include <gtest/gtest.h>

#include "ifmap/client.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/session.hpp"
#include "tests/support/items.hpp"
#include "tests/support/observed.hpp"

namespace ifmap_v1::test {

using namespace std::chrono_literals;

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline void fill(mock::Server& server, const Items& items, const Marker& marker = {}) {
  server.publish(items);
  server.mark(marker);
}

inline ClientOptions options_for(std::initializer_list<const mock::Server*> servers) {
  ClientOptions options{
      .user = "control-node", .password = "s3cret-word", .retry_delay = 10ms, .max_retry_delay = 100ms};
  for (const mock::Server* server : servers) {
    options.servers.push_back(server->url());
    options.tls.pins.push_back(server->certificate().pin);
  }
  return options;
}

inline ClientOptions impatient(ClientOptions options) {
  options.probe_interval = 50ms;
  options.probe_timeout = 1s;
  return options;
}

/// Until that many subscribers have been sent everything, and wait for more.
[[nodiscard]] inline bool comes_to_rest(const mock::Server& server, std::size_t subscribers = 1) {
  return server.wait_until([&](const mock::Counters& now) { return now.idle_polls == subscribers; },
                           patience);
}

[[nodiscard]] inline bool is_probed_again(const mock::Server& server, std::size_t times) {
  return server.wait_until(
      [wanted = server.counters().probes + times](const mock::Counters& now) { return now.probes >= wanted; },
      patience);
}

inline Session session_with(const mock::Server& server, const std::string& user = "publisher") {
  return Session::open({server.url(), user, "password", {.pins = {server.certificate().pin}}}).value();
}

/// A started client, with everything that it has said, and ways to wait for what it will say.
class WatchedClient {
 public:
  explicit WatchedClient(ClientOptions options) : client_{listening(std::move(options))} { client_.start(); }

  Client* operator->() { return &client_; }
  Client& operator*() { return client_; }
  [[nodiscard]] Items items() const { return contents(client_.graph()); }
  [[nodiscard]] db::Difference committed() const { return client_.status().counters.committed; }

  /// Waits for a state that comes after the one last waited for.
  testing::AssertionResult reaches(State state, const mock::Server& server, std::string_view reason = {}) {
    return eventually([&](const Said& said) {
      while (next_state_ < said.states.size()) {
        const Status& status = said.states[next_state_++];
        if (status.state == state && status.server == server.url() && mentions(status.reason, reason))
          return true;
      }
      return false;
    });
  }

  testing::AssertionResult logs(std::string_view part) {
    return eventually([&](const Said& said) { return mentions(said.log, part); });
  }

  /// Every commit is logged, so this wakes when the graph changes.
  testing::AssertionResult comes_to_hold(const Items& expected) {
    return eventually([this, wanted = sorted(expected)](const Said&) { return items() == wanted; });
  }

  std::string log() {
    client_.graph().wait_for_callbacks();
    return said_.get().log;
  }

 private:
  struct Said {
    std::vector<Status> states;
    std::string log;
  };

  ClientOptions listening(ClientOptions options) {
    options.on_state = [this](const Status& status) {
      said_.change([&](Said& said) { said.states.push_back(status); });
    };
    options.on_log = [this](LogLevel, std::string_view line) {
      said_.change([&](Said& said) { said.log.append(line).append("\n"); });
    };
    return options;
  }

  testing::AssertionResult eventually(const std::function<bool(const Said&)>& condition) {
    if (said_.becomes(condition)) return testing::AssertionSuccess();
    const std::string all = said_.get().log;
    return testing::AssertionFailure() << "it did not happen. The log ends:\n"
                                       << all.substr(all.size() - std::min<std::size_t>(all.size(), 3000));
  }

  Observed<Said> said_;
  std::size_t next_state_ = 0;
  Client client_;
};

/// `options` with the servers taken from `source`, and only their pins from the list.
inline ClientOptions discovering(std::shared_ptr<discovery::Source> source, ClientOptions options) {
  options.servers.clear();
  options.discovery = std::move(source);
  return options;
}

inline std::uint16_t port_of(const mock::Server& server) {
  return static_cast<std::uint16_t>(std::stoul(server.url().substr(server.url().rfind(':') + 1)));
}

}  // namespace ifmap_v1::test
