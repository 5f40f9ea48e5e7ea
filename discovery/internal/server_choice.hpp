#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/backoff.hpp"
#include "ifmap/discovery/source.hpp"

namespace ifmap_v1::discovery {

/// Decides which server to try next, and when. No I/O.
///
/// The servers stand in a queue. One that fails goes to the very back, so every other one is tried before it,
/// and none is ever dropped for failing. One that is new, or has registered again and so may be half filled,
/// goes behind all that have not failed.
class ServerChoice {
 public:
  struct Candidate {
    std::string url;
    TimePoint not_before;
  };

  /// After a failure the next attempt comes within this time, so that clients that lose a server together
  /// do not all reach the next one at once.
  static constexpr std::chrono::milliseconds spread{50};

  ServerChoice(Backoff backoff, Random::result_type seed) : fresh_backoff_{backoff}, random_{seed} {}

  /// An empty listing is ignored: it is more often a fault than the truth.
  void update(Listing listing);

  /// The first in the queue that is not `in_use`. A later one never overtakes it, even if ready sooner.
  [[nodiscard]] std::optional<Candidate> next(const std::function<bool(const std::string&)>& in_use) const;

  void trying(const std::string& url);
  /// Sends the server to the back, and lengthens its delay.
  void failed(const std::string& url, TimePoint now);
  /// Call it only after lasting success, or a flapping server is retried in a tight loop.
  void reset_delays();

  [[nodiscard]] TimePoint not_before(const std::string& url) const;
  [[nodiscard]] bool lists(const std::string& url) const;
  /// Whether it is listed, or is one of the last hundred or so that were.
  [[nodiscard]] bool remembers(const std::string& url) const;
  /// In the order of the queue.
  [[nodiscard]] std::vector<std::string> urls() const;

 private:
  struct Entry {
    Server server;
    Backoff backoff;
    TimePoint not_before = {};
    bool has_failed = false;  ///< And has not been tried since.
    /// One that leaves the listing is remembered, so that it does not come back with a clean record.
    bool is_listed = true;
  };

  std::vector<Entry>::iterator find(const std::string& url);
  void admit(const Server& server);

  Backoff fresh_backoff_;
  Random random_;
  std::vector<Entry> queue_;
  TimePoint not_before_;
};

}  // namespace ifmap_v1::discovery
