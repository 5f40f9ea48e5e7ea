#pragma once

#include <mutex>
#include <span>

#include "ifmap/client/history.hpp"
#include "ifmap/sync/actions.hpp"

namespace ifmap_v1::client {

/// Remembers what has happened to a client, in bounded memory. Thread-safe.
class HistoryKeeper {
 public:
  void listed(const discovery::Listing& listing);
  void committed(const std::string& server);
  void record(std::span<const sync::Action> actions);

  [[nodiscard]] History history() const;

 private:
  void note(const sync::Subscribe& action);
  void note(const sync::Lost& action);
  void note(const sync::Announce& action);
  void note(const auto& /*other*/) {}

  mutable std::mutex mutex_;
  History history_;
  TimePoint moved_at_;  ///< Of the last move that a transition has.
};

}  // namespace ifmap_v1::client
