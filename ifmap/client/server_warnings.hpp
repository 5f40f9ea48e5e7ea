#pragma once

#include <set>
#include <string>

#include "base/http/loop.hpp"
#include "ifmap/client/reporter.hpp"

namespace ifmap_v1::client {

inline std::string doubt_about(const std::string& source, const std::string& reason) {
  return "the graph of " + source + " may be incomplete: " + reason;
}

/// Tells the operator, once each, what the servers' own limits mean for the graph and for them.
class ServerWarnings {
 public:
  ServerWarnings(http::Loop& loop, const db::Graph& graph, db::NodeId root, Reporter& reporter)
      : graph_{&graph}, root_{std::move(root)}, reporter_{&reporter}, depth_timer_{loop} {}

  void on_embedded_subscription(const std::string& server);

  /// Whether the graph has nodes that a subscription of the usual depth would leave out.
  [[nodiscard]] bool graph_is_deeper_than_usual() const;
  /// Why a graph that came through such a subscription may not be whole. Empty if it must be.
  [[nodiscard]] std::string doubt_about_depth() const;
  /// The same for a caller that asks at each commit. The answer may be a minute old.
  [[nodiscard]] const std::string& recent_doubt_about_depth();
  /// Such a subscription has changed the graph. Measuring that walks all of it, so it waits its turn.
  void check_depth_soon(const std::string& server);

  [[nodiscard]] const std::set<std::string>& said() const { return said_; }

 private:
  void say_once(const std::string& warning);
  [[nodiscard]] std::size_t depth() const;

  const db::Graph* graph_;
  db::NodeId root_;
  Reporter* reporter_;
  std::set<std::string> said_;
  http::Timer depth_timer_;
  TimePoint next_depth_check_;
  std::string doubt_;  ///< As of the last check.
};

}  // namespace ifmap_v1::client
