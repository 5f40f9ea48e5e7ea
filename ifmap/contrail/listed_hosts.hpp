#pragma once

#include <stdexcept>

#include <fmt/format.h>

#include "ifmap/options.hpp"

namespace ifmap_v1::contrail {

/// For servers that come from Contrail's discovery service, under an authority that the user has not chosen.
/// Anyone can list a host there, so a certificate with that host's name proves nothing. Throws
/// std::invalid_argument unless the user has said which name a server must have, or that any will do.
inline void refuse_to_trust_any_listed_host(const ClientOptions& options) {
  const bool is_by_authority = options.tls.pins.empty() && !options.tls.insecure;
  if (options.user.empty() || !is_by_authority || !options.tls.server_name.empty() ||
      options.tls.any_server_name)
    return;
  const bool has_a_store = !options.tls.ca.empty();
  throw std::invalid_argument{fmt::format(
      "anyone can list a host in discovery, so any host with a certificate from {} could get the password. "
      "Name the servers with --server, their certificates with --pin, or the name in those with "
      "--server-name; or accept the risk with {}--any-server-name",
      has_a_store ? "the certs_store's authority" : "one of the system's authorities",
      has_a_store ? "" : "--ca and ")};
}

}  // namespace ifmap_v1::contrail
