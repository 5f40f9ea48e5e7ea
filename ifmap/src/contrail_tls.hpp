#pragma once

#include <filesystem>
#include <vector>

#include "ifmap/tls.hpp"

namespace ifmap {

/// The files for the discovery service, where contrail-control.conf turns `ssl` on and names none.
inline Tls contrails_default_tls() {
  const std::filesystem::path directory = "/etc/contrail/ssl";
  return {.ca = directory / "certs/ca-cert.pem",
          .cert = directory / "certs/server.pem",
          .key = directory / "private/server-privkey.pem"};
}

/// A copy of the file may be used on a machine that has no Contrail. Returns the paths that it has dropped.
inline std::vector<std::filesystem::path> drop_missing_defaults(Tls& tls) {
  const Tls defaults = contrails_default_tls();
  std::vector<std::filesystem::path> dropped;
  for (const auto file : {&Tls::ca, &Tls::cert, &Tls::key}) {
    std::error_code ignored;
    if (tls.*file != defaults.*file || std::filesystem::exists(tls.*file, ignored)) continue;
    dropped.push_back(tls.*file);
    (tls.*file).clear();
  }
  if (tls.cert.empty() && tls.key == defaults.key) tls.key.clear();
  return dropped;
}

}  // namespace ifmap
