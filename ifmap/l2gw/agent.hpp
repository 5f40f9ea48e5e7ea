#pragma once

#include <set>
#include <thread>

#include "ifmap/client.hpp"
#include "ifmap/l2gw/settings.hpp"
#include "ifmap/l2gw/vtep.hpp"
#include "ifmap/reconcile/reconciler.hpp"

namespace ifmap_v1::l2gw {

/// Joins a client, an election and a reconciler: tells the reconciler what the graph wants, and whether that
/// is sure enough to delete by. It runs for as long as it lives.
class Agent {
 public:
  explicit Agent(Settings settings);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent();

  /// As keep_running() needs it.
  [[nodiscard]] std::string condition() const;

 private:
  ClientOptions client_options();
  void join_election();
  void keep_reviewing(const std::stop_token& stop);

  // These run on the graph's delivery thread.
  void refresh();
  bool has_earned_trust(const Status& status);
  void review();

  Settings settings_;
  Vtep vtep_;
  reconcile::Reconciler reconciler_;
  std::optional<zookeeper::Election> election_;
  std::set<std::string> remarks_;
  bool has_baseline_ = false;
  bool is_on_probation_ = false;
  std::chrono::steady_clock::time_point probation_began_;
  std::chrono::milliseconds probation_served_{};
  Client client_;
  std::unique_ptr<introspection::Listeners> introspection_;
  db::Feed feed_;
  db::Feed settings_feed_;
  std::jthread reviewer_;
};

}  // namespace ifmap_v1::l2gw
