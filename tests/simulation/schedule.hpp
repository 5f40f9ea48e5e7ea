#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ifmap_v1::sim {

/// About half an hour in the life of a cluster, as a script. It does not depend on what the client does, so
/// different clients can be put through the same one. It ends with every server healthy and complete.
struct Schedule {
  std::vector<std::string> lines;
  bool has_purge = false;
  bool has_clock_step = false;
  bool has_early_marker = false;

  /// The same events with a publisher that knows no marker, for a client in quiet mode.
  [[nodiscard]] std::vector<std::string> without_markers() const;
};

/// The same script for a client that keeps a standby.
std::vector<std::string> with_standby(std::vector<std::string> lines);
/// The same without what the model of Contrail does not know: restarts, shortages, bags and limits on depth.
std::vector<std::string> without_client_troubles(std::vector<std::string> lines);
/// The same for a client that takes the graph once, at a random time.
std::vector<std::string> as_a_fetch(std::vector<std::string> lines, std::uint64_t seed);

Schedule make_schedule(std::uint64_t seed);
/// The same events without markers, for a client that asks an API, and with troubles of that API among them.
/// Publishers also die for long, and delete valid items.
std::vector<std::string> make_schedule_with_an_api(std::uint64_t seed);
/// The same API and database, with servers that get every change within half a minute, and only lose
/// sessions.
std::vector<std::string> make_schedule_with_late_publishers(std::uint64_t seed);
/// The same kind of events, but each marker has a digest, and deletes go unreported. With an odd seed the
/// servers are fed by the script, which sets markers too early. With an even one the shipped publisher feeds
/// them, while someone else sets markers too early and changes their items.
std::vector<std::string> make_schedule_with_digests(std::uint64_t seed);

}  // namespace ifmap_v1::sim
