#pragma once

#include <utility>
#include <vector>

#include "ifmap/sync/actions.hpp"

namespace ifmap_v1::sync {

/// Collects what the decisions want done, and when they want to be asked again.
class Agenda {
 public:
  void add(Action action) { actions_.push_back(std::move(action)); }
  void warn(std::string message) { add(Log{LogLevel::warning, std::move(message)}); }
  std::vector<Action> take_actions() { return std::exchange(actions_, {}); }

  void wake_at(Deadline when) { deadline_ = earliest(deadline_, when); }
  [[nodiscard]] Deadline deadline() const { return deadline_; }
  void forget_deadline() { deadline_.reset(); }

  SessionId new_id() { return SessionId{++last_id_}; }

 private:
  std::vector<Action> actions_;
  Deadline deadline_;
  std::uint64_t last_id_ = 0;
};

}  // namespace ifmap_v1::sync
