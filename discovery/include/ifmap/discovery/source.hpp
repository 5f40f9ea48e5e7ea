#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::discovery {

struct Server {
  std::string url;
  /// Changes when the server registers again, which suggests that it has just restarted. 0 if unknown.
  std::uint64_t registration = 0;

  bool operator==(const Server&) const = default;
};

struct Listing {
  std::vector<Server> servers;
  /// Try them in this order. Otherwise each client shuffles them, which spreads the load.
  bool ordered = false;

  bool operator==(const Listing&) const = default;
};

/// Tells one client which servers exist.
class Source {
 public:
  /// May be called from any thread, also from inside start() and refresh().
  struct Listener {
    std::function<void(Listing)> on_listing;
    /// The source cannot answer at present. It keeps trying, and the last listing stays in force.
    std::function<void(std::string)> on_problem;
  };

  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  virtual void start(Listener listener) = 0;
  /// A server was lost, so a fresh listing is wanted soon. Must not block.
  virtual void refresh() = 0;
  /// The listener is not called after this has returned.
  virtual void stop() = 0;
};

}  // namespace ifmap_v1::discovery
