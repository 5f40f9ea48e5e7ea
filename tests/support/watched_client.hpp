#pragma once

#include <condition_variable>
#include <initializer_list>
#include <mutex>

#include <gtest/gtest.h>

#include "ifmap/client.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/session.hpp"
#include "tests/support/items.hpp"

namespace ifmap::test {

using namespace std::chrono_literals;

/// Only a failing test waits this long.
inline constexpr std::chrono::seconds patience{60};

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

inline Session session_with(const mock::Server& server, const std::string& user = "publisher") {
  return Session::open({server.url(), user, "password", {.pins = {server.certificate().pin}}}).value();
}

/// A started client, with everything that it has said, and ways to wait for what it will say.
class WatchedClient {
 public:
  explicit WatchedClient(ClientOptions options) : client_{listening(std::move(options))} { client_.start(); }

  Client* operator->() { return &client_; }
  [[nodiscard]] Items items() const { return contents(client_.graph()); }
  [[nodiscard]] db::Difference committed() const { return client_.status().counters.committed; }

  /// Waits for a state that comes after the one last waited for.
  testing::AssertionResult reaches(State state, const mock::Server& server, std::string_view reason = {}) {
    return eventually([&] {
      for (; next_state_ < states_.size(); ++next_state_) {
        const Status& status = states_[next_state_];
        if (status.state == state && status.server == server.url() && mentions(status.reason, reason)) {
          return ++next_state_ > 0;
        }
      }
      return false;
    });
  }

  testing::AssertionResult logs(std::string_view part) {
    return eventually([&] { return mentions(log_, part); });
  }

  testing::AssertionResult comes_to_hold(const Items& expected) {
    return eventually([&, wanted = sorted(expected)] {
      return client_.graph().read().counts().items() <= wanted.size() && items() == wanted;
    });
  }

  std::string log() {
    client_.graph().wait_for_callbacks();
    const std::lock_guard lock{mutex_};
    return log_;
  }

 private:
  ClientOptions listening(ClientOptions options) {
    options.on_state = [this](const Status& status) {
      const std::lock_guard lock{mutex_};
      states_.push_back(status);
      news_.notify_all();
    };
    // Every commit is logged, so this also wakes those who wait for the graph.
    options.on_log = [this](LogLevel, std::string_view line) {
      const std::lock_guard lock{mutex_};
      log_.append(line).append("\n");
      news_.notify_all();
    };
    return options;
  }

  testing::AssertionResult eventually(const std::function<bool()>& condition) {
    std::unique_lock lock{mutex_};
    if (news_.wait_for(lock, patience, condition)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it did not happen. The log ends:\n"
                                       << log_.substr(log_.size() - std::min<std::size_t>(log_.size(), 3000));
  }

  std::mutex mutex_;
  std::condition_variable news_;
  std::vector<Status> states_;
  std::size_t next_state_ = 0;
  std::string log_;
  Client client_;
};

}  // namespace ifmap::test
