#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "base/http/server.hpp"
#include "ifmap/mock/server.hpp"

namespace ifmap_v1::mock {

/// Puts replies on the wire as HTTP, and spoils them as the injected faults ask.
class Wire {
 public:
  Wire(http::Loop& loop, const Options& options, Counters& counters)
      : loop_{&loop},
        chunked_{options.chunked_replies},
        sends_head_apart_{options.dialect == Dialect::embedded},
        counters_{&counters} {}

  void inject(Fault fault) { faults_.push_back(std::move(fault)); }
  void heal() { faults_.clear(); }

  /// Whether a fault of this kind strikes `operation` now.
  bool strikes(Fault::Kind kind, std::string_view operation);

  /// Applies the faults that strike as a request arrives. Returns whether one has disposed of it.
  bool intercept(http::Peer& peer, std::string_view operation);

  void send(const std::shared_ptr<http::Peer>& peer, std::string_view operation, std::string envelope);
  static void send_unauthorized(http::Peer& peer);

 private:
  std::optional<Fault> take_fault(std::string_view operation,
                                  const std::function<bool(Fault::Kind)>& is_wanted);
  [[nodiscard]] std::string with_head(std::string body) const;
  void send_whole(http::Peer& peer, std::string envelope) const;
  void send_later(const std::shared_ptr<http::Peer>& peer, std::string bytes, Duration delay);

  http::Loop* loop_;
  bool chunked_;
  bool sends_head_apart_;
  Counters* counters_;
  std::vector<Fault> faults_;
  std::list<http::Timer> timers_;
};

}  // namespace ifmap_v1::mock
