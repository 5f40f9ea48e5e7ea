#pragma once

#include "ifmap/relay.hpp"
#include "tests/support/raw_client.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {

/// A client with a relay over it. Unless the options name a login, cn1 and cn2 may log in.
class Relayed {
 public:
  explicit Relayed(ClientOptions upstream, relay::Options options = {})
      : client{std::move(upstream)}, server{*client.operator->(), completed(std::move(options))} {}

  static http::Credentials login() { return {"cn1", "first-secret"}; }

  [[nodiscard]] ClientOptions downstream() const {
    return {.servers = {server.url()},
            .user = login().user,
            .password = login().password,
            .tls = {.pins = {server.status().pin}},
            .retry_delay = 10ms,
            .max_retry_delay = 100ms};
  }

  [[nodiscard]] Result<Session> open(const http::Credentials& as = login()) const {
    return Session::open({server.url(), as.user, as.password, {.insecure = true}});
  }

  [[nodiscard]] bool comes_to(const std::function<bool(const RelayStatus&)>& condition) const {
    return eventually([&] { return condition(server.status()); });
  }
  [[nodiscard]] bool serves() const { return comes_to(&RelayStatus::is_serving); }
  [[nodiscard]] bool logs(std::string_view part) {
    return log.becomes([&](const std::string& all) { return mentions(all, part); });
  }

  Scratch scratch;
  Observed<std::string> log;
  WatchedClient client;
  relay::Server server;

 private:
  relay::Options completed(relay::Options options) {
    if (options.users.empty() && options.client_ca.empty() && !options.no_login)
      options.users = scratch.file("users", "cn1:first-secret\ncn2:second-secret\n");
    options.on_log = [this](LogLevel, std::string_view line) {
      log.change([&](std::string& all) { all.append(line).append("\n"); });
    };
    return options;
  }
};

inline std::string body_of(const std::string& reply) { return reply.substr(reply.find("\r\n\r\n") + 4); }

/// Sorted, and without the marker.
inline Items items_in(const std::vector<Entry>& entries) {
  Items items;
  for (const Entry& entry : entries) {
    if (entry.item.metadata.xml_namespace != marker_namespace) items.push_back(entry.item);
  }
  return sorted(std::move(items));
}

}  // namespace ifmap_v1::test
