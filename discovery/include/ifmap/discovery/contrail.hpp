#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "ifmap/discovery/registration.hpp"
#include "ifmap/discovery/source.hpp"
#include "ifmap/tls.hpp"

namespace ifmap_v1::discovery {

/// Contrail's discovery service. Both functions throw std::invalid_argument for bad options.
struct ContrailOptions {
  std::string url;  ///< Such as "http://192.0.2.1:5998".
  Tls tls = {};
  /// How we name ourselves to it, beside the host's name. It keeps one record for each such pair, so any
  /// program but the control-node itself needs another.
  std::string client_type = "contrail-control";
  /// The least time between two questions. After a failure it is doubled, up to eight times this.
  std::chrono::milliseconds retry_delay = std::chrono::seconds{1};
  /// How often a registration is renewed. The service forgets one after 15 s.
  std::chrono::milliseconds heartbeat = std::chrono::seconds{5};
  /// For each step of a call. The default leaves time for a second try before a registration lapses.
  std::chrono::milliseconds timeout = std::chrono::seconds{4};
};

std::shared_ptr<Source> contrail_source(const ContrailOptions& options,
                                        const std::string& service = "IfmapServer");
std::unique_ptr<Registration> contrail_registration(const ContrailOptions& options, const Instance& instance);

}  // namespace ifmap_v1::discovery
