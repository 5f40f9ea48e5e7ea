#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/login.hpp"
#include "ifmap/contrail_api.hpp"
#include "ifmap/contrail_config.hpp"
#include "ifmap/session.hpp"
#include "ifmap/zookeeper.hpp"

namespace ifmap_v1::cli {

/// The options of every command that talks to servers, as they were typed.
struct Connection {
  ClientOptions client;
  std::string root = to_string(config_root());
  std::filesystem::path password_file;
  std::optional<ContrailConfig> config;

  std::string zookeeper;
  std::filesystem::path digest_file;
  std::string discovery;
  std::filesystem::path discovery_ca;
  std::chrono::milliseconds discovery_timeout = discovery::ContrailOptions{}.timeout;
  std::string service = "IfmapServer";

  ContrailApiOptions api;
  bool follows_the_graph = false;  ///< As opposed to a publisher, which has no use for the API.
  bool is_mode_given = false;

  /// Takes the times at once. Its servers, trust and login are only used if no flag gives them.
  void read_config(const std::filesystem::path& file);

  [[nodiscard]] bool names_a_server() const {
    return !client.servers.empty() || !zookeeper.empty() || !discovery.empty();
  }
  [[nodiscard]] zookeeper::Options zookeeper_options() const;

  /// Reads the password, and checks what the library cannot know.
  [[nodiscard]] ClientOptions client_options() const;
  /// The same for a publisher, which cannot use discovery.
  [[nodiscard]] ClientOptions options_with_servers() const;

  /// Does a publisher's work in a session with each server. One that fails does not stop the others, and the
  /// last failure is thrown.
  void with_each_server(const std::function<void(Session&, const std::string& server)>& work) const;
};

/// Fails for Contrail's embedded server, which takes no publish, and which a search or a subscription
/// burdens.
Result<> refuse_if_embedded(Session& session);

inline SessionOptions session_options(const ClientOptions& client, const std::string& server) {
  return Login::of(client).in(
      SessionOptions{.server = server, .timeout = client.probe_timeout, .limits = client.limits});
}

}  // namespace ifmap_v1::cli
