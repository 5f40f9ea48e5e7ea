#include "ifmap/sync/policy.hpp"

#include <stdexcept>

namespace ifmap_v1::sync {

Policy::Policy(const ClientOptions& options)
    : root{parse_node(to_string(options.root))},
      end_of_rib{options.end_of_rib},
      quiet_period{checked_time(options.quiet_period, "quiet period")},
      refill_period{std::max(quiet_period, checked_time(options.refill_period, "refill period"))},
      max_delete_percent{options.max_delete_percent},
      hold_time{options.hold_time.count() == 0 ? std::nullopt
                                               : std::optional{checked_time(options.hold_time, "hold time")}},
      delete_window{options.delete_window.count() == 0
                        ? Duration{}
                        : checked_time(options.delete_window, "delete window")},
      probe_interval{checked_time(options.probe_interval, "probe interval")},
      probe_timeout{checked_time(options.probe_timeout, "probe timeout")},
      setup_timeout{checked_time(options.setup_timeout.value_or(options.probe_timeout), "set-up timeout")},
      retry_delay{checked_time(options.retry_delay, "retry delay")},
      max_retry_delay{std::max(retry_delay, checked_time(options.max_retry_delay, "longest retry delay"))},
      limits{options.limits},
      keeps_a_standby{options.standby},
      asks_the_truth{options.source_of_truth != nullptr} {
  checked_time(options.cache_interval, "cache interval");
  const bool is_percentage = max_delete_percent >= 0 && max_delete_percent <= 100;
  if (!is_percentage) throw std::invalid_argument{"the largest delete must be from 0 to 100 percent"};
  if (asks_the_truth && end_of_rib == EndOfRib::none)
    throw std::invalid_argument{"a source of truth is not asked in end-of-rib mode none"};
}

bool is_mass_delete(std::size_t deletes, std::size_t items, double most_percent, std::size_t least) {
  return deletes >= least && static_cast<double>(deletes) * 100 > static_cast<double>(items) * most_percent;
}

}  // namespace ifmap_v1::sync
