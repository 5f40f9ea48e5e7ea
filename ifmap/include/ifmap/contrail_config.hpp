#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ifmap/discovery/contrail.hpp"
#include "ifmap/options.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1 {

/// What a contrail-control.conf says, with Contrail's defaults for what it leaves out.
struct ContrailConfig {
  /// It has the daemon's own login, and no source of truth yet. It has `servers` only if the file has a
  /// `server_url`.
  ClientOptions client;
  discovery::ContrailOptions discovery;
  /// What was read and is not followed, for the log.
  std::vector<std::string> notes;
  bool names_a_discovery_server = false;

  /// `client`, with the discovery service unless it has servers. Anyone can list a host in that service, so
  /// first set `client.tls.server_name` or `any_server_name`, or put `pins` in the place of `ca`. Throws
  /// std::invalid_argument for bad options.
  [[nodiscard]] ClientOptions client_options() const;
};

/// An error names the line or the key, and never repeats a password.
Result<ContrailConfig> read_contrail_config(const std::filesystem::path& file);

}  // namespace ifmap_v1
