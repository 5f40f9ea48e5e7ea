#pragma once

#include <optional>

#include "ifmap/sync/policy.hpp"

namespace ifmap_v1::sync {

/// A server's answer to a probe.
struct ProbeAnswer {
  TimePoint sent_at;
  /// Whether a reply to the poll was then half read, or waiting in the socket.
  bool has_unread = false;
  bool is_embedded = false;  ///< It is the answer of the server inside Contrail's API server.
};

/// Measures a session's waits. Silence is evidence only while the client listens and the server is alive, so
/// this clock moves only from one answered probe to the next, and skips what either side slept through.
///
/// With probes every 4.5 s and a wait of 45 s: the client is paused from second 10 to second 100. Its next
/// probe goes out 86 s late, so the clock still reads 9 s. The wait ends at second 136, once a probe sent
/// then has been answered and all that the server had to say by then has been read.
class ListeningClock {
 public:
  /// It reads zero at `now`, when a reply has just ended.
  ListeningClock(const Policy& policy, TimePoint now);

  void on_reply_end(TimePoint now);
  void on_answer(const ProbeAnswer& answer, TimePoint now);

  /// For stamping events. It errs on the late side, which can only lengthen a wait that starts there.
  [[nodiscard]] Duration reading(TimePoint now) const;
  /// Whether it is proven to have reached `reading`, by probes that are still being answered.
  [[nodiscard]] bool has_reached(Duration reading, TimePoint now) const;
  /// When it will reach `reading`, if all goes well.
  [[nodiscard]] TimePoint expected(Duration reading, TimePoint now) const;
  /// When to probe next, for a wait that ends at this reading, if at any.
  [[nodiscard]] TimePoint probe_due(std::optional<Duration> wait_ends) const;

 private:
  /// The server was alive at this moment, and the clock had reached this reading.
  struct Proof {
    Duration reading;
    TimePoint at;
  };

  Duration pace_;  ///< From an answer to the next probe.

  // As of the last answer.
  TimePoint counted_at_;
  Duration counted_{};
  Duration alive_until_{};  ///< The reading at which the server is known to have been alive.
  bool was_on_time_ = true;

  TimePoint polled_at_;
  std::optional<Proof> unread_;  ///< It holds once the replies up to its moment have been read.
  std::optional<Proof> proven_;  ///< The latest that holds.
};

}  // namespace ifmap_v1::sync
