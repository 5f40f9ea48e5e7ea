#pragma once

#include <filesystem>
#include <fstream>
#include <utility>
#include <vector>

#include "ifmap/tls.hpp"

namespace ifmap_v1::discovery {

/// The files for the discovery service, where contrail-control.conf turns `ssl` on and names none.
inline Tls contrails_default_tls() {
  const std::filesystem::path directory = "/etc/contrail/ssl";
  return {.ca = directory / "certs/ca-cert.pem",
          .cert = directory / "certs/server.pem",
          .key = directory / "private/server-privkey.pem"};
}

/// That file may be used on a machine without Contrail, or by a user who may not read Contrail's key. Returns
/// the paths that it has dropped.
inline std::vector<std::filesystem::path> drop_unreadable_defaults(Tls& tls) {
  const Tls defaults = contrails_default_tls();
  std::vector<std::filesystem::path> dropped;
  for (const auto file : {&Tls::ca, &Tls::cert, &Tls::key}) {
    if (tls.*file == defaults.*file && !std::ifstream{tls.*file})
      dropped.push_back(std::exchange(tls.*file, {}));
  }
  // One half of Contrail's pair is of no use.
  if (tls.cert.empty() && tls.key == defaults.key) tls.key.clear();
  if (!dropped.empty() && dropped.back() == defaults.key && tls.cert == defaults.cert) tls.cert.clear();
  return dropped;
}

}  // namespace ifmap_v1::discovery
