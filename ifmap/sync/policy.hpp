#pragma once

#include <optional>

#include "base/time.hpp"
#include "ifmap/options.hpp"

namespace ifmap_v1::sync {

/// Fewer deletes than this, reported live, are never a mass delete.
inline constexpr std::size_t least_mass_delete = 100;
/// The same for items that a server only lacks, which is how a refill looks.
inline constexpr std::size_t least_unseen_mass_delete = 5;

/// Whether this many deletes, of this many items, are too many to take on one word.
bool is_mass_delete(std::size_t deletes, std::size_t items,
                    double most_percent = ClientOptions{}.max_delete_percent,
                    std::size_t least = least_mass_delete);

/// The options that decisions depend on.
struct Policy {
  /// Throws std::invalid_argument for values out of range.
  explicit Policy(const ClientOptions& options);

  [[nodiscard]] bool holds_are_on() const { return end_of_rib != EndOfRib::none && max_delete_percent < 100; }
  [[nodiscard]] bool is_too_many(std::size_t deletes, std::size_t items) const {
    return is_mass_delete(deletes, items, max_delete_percent);
  }
  [[nodiscard]] bool is_too_many_unseen(std::size_t deletes, std::size_t items) const {
    return is_mass_delete(deletes, items, max_delete_percent, least_unseen_mass_delete);
  }
  /// The longest that a relay takes to notice that its server has missed a change.
  [[nodiscard]] Duration time_to_notice_staleness() const { return 3 * quiet_period; }
  /// Whether nothing is taken from a server until it is marked.
  [[nodiscard]] bool expects_markers() const { return end_of_rib == EndOfRib::marker && !asks_the_truth; }

  db::NodeId root;
  EndOfRib end_of_rib;
  Duration quiet_period;
  Duration refill_period;
  double max_delete_percent;
  std::optional<Duration> hold_time;
  Duration delete_window;  ///< Zero for none.
  Duration probe_interval;
  Duration probe_timeout;
  Duration setup_timeout;
  Duration retry_delay;
  Duration max_retry_delay;
  Limits limits;
  bool keeps_a_standby;
  bool asks_the_truth;
  /// For a graph that is taken once. The gate is the same, but no one is there to take advice.
  bool is_single_fetch = false;
};

}  // namespace ifmap_v1::sync
