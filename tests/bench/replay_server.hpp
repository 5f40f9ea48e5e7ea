#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "ifmap/mock/server.hpp"
#include "tests/bench/child.hpp"
#include "tests/bench/replies.hpp"

namespace ifmap_v1::bench {

/// What the server answers the polls after the snapshot with.
enum class Traffic : std::uint8_t {
  none,
  hang_up,     ///< Once.
  build_hub,   ///< Once: 100,000 links at one node.
  properties,  ///< One update a poll, with a pause between them...
  hub_links,   ///< ...that adds a link at the hub, or deletes it again...
  machines,    ///< ...or a virtual machine at a router.
  churn,       ///< A thousand items a poll: new machines come, and older ones go.
  batch,       ///< One update and then the marker, both of `generation`.
};

inline constexpr std::size_t hub_size = 100'000;
inline constexpr std::size_t subgraph_count = 2000;

/// In memory that the server shares with the benchmark and the measured client.
struct Control {
  std::atomic<std::uint16_t> port = 0;  ///< Set once it is ready.
  std::atomic<std::size_t> snapshot_bytes = 0;
  std::atomic<std::size_t> piece_size = 0;  ///< If not 0, the snapshot comes over many polls.
  std::atomic<Traffic> traffic = Traffic::none;
  std::atomic<std::size_t> updates_wanted = 0;  ///< The server counts it down.
  std::atomic<std::chrono::steady_clock::time_point> update_sent_at;
  std::atomic<std::uint64_t> generation = 1;
  std::atomic<bool> is_hung = false;  ///< It answers no probe and no poll.
};

/// A process that renders a snapshot and serves it, to one client at a time; `GET /` has it too. Unlike the
/// mock it does no work but TLS, so that it is not what is measured.
class ReplayServer {
 public:
  ReplayServer(std::size_t items, const mock::Certificate& certificate, Marking marking = Marking::plain);
  ReplayServer(const ReplayServer&) = delete;
  ReplayServer& operator=(const ReplayServer&) = delete;
  ~ReplayServer();

  [[nodiscard]] Control& control() const { return *control_; }
  [[nodiscard]] std::string url() const { return "https://127.0.0.1:" + std::to_string(control_->port); }

 private:
  Control* control_ = &shared<Control>();
  pid_t process_;
};

}  // namespace ifmap_v1::bench
