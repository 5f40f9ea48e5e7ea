#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::discovery {

/// One provider of a service.
struct Instance {
  std::string service;  ///< Such as "xmpp-server".
  std::string id;       ///< Unique within the service, such as the host's name.
  std::string address;
  std::uint16_t port = 0;
  /// Called on the registration's own thread when it gets into trouble, and with an empty text when it is
  /// listed as asked. It must not block.
  std::function<void(std::string_view problem)> on_report = {};
};

/// Keeps an Instance registered while it lives, on a thread of its own, so that no load or stuck consumer can
/// let it lapse. It starts out down. Any thread may call it, and no call blocks.
class Registration {
 public:
  Registration() = default;
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  virtual ~Registration() = default;

  virtual void set_up() = 0;
  virtual void set_down(std::string reason) = 0;
};

}  // namespace ifmap_v1::discovery
