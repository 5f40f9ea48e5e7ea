#pragma once

#include <functional>
#include <optional>
#include <string>

#include "db/internal/pinned.hpp"
#include "ifmap/client.hpp"

namespace ifmap_v1 {

/// A state of a client's graph, with what it was committed under.
struct Edition {
  db::Pinned graph;
  db::NodeId root;
  std::optional<Marker> marker = {};
  bool is_cached = false;           ///< No server has confirmed it yet.
  std::uint64_t changed_items = 0;  ///< By all commits up to this one.
};

/// Hears of the graph that a client has, if it has one, and then of each commit. A feed would not do, because
/// it gives changes and not states.
class ClientTap {
 public:
  /// `on_edition` runs on the client's own thread, and must not block. The client must outlive the tap.
  ClientTap(Client& client, std::function<void(const Edition&)> on_edition);
  ClientTap(const ClientTap&) = delete;
  ClientTap& operator=(const ClientTap&) = delete;
  ~ClientTap();

  /// How a server can tell that a request is from this very client.
  [[nodiscard]] const std::string& user_agent() const;

 private:
  Client* client_;
  std::function<void(const Edition&)> on_edition_;
};

}  // namespace ifmap_v1
