#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/http/server.hpp"
#include "ifmap/relay/src/results.hpp"

namespace ifmap_v1::relay {

/// The parts of a reply's body, or of its answer.
using Parts = std::deque<std::shared_ptr<const Results>>;

/// One connection. It takes one request at a time, and writes a reply only as fast as it is read, so one that
/// is not read costs a piece of memory and delays no one.
class Caller : public std::enable_shared_from_this<Caller> {
 public:
  using OnRequest = std::function<void(Caller&, const http::Request&)>;

  Caller(std::shared_ptr<http::Peer> peer, OnRequest on_request)
      : peer_{std::move(peer)}, on_request_{std::move(on_request)} {}

  /// Passes the request on, once the one before it has been answered.
  void receive(http::Request request);

  // Each request gets one of these. None of them calls back before it returns.
  void answer(Parts answer, std::function<void()> on_sent = {}, std::string_view header_lines = {});
  void answer(std::string xml) { answer({as_results(std::move(xml))}); }
  /// With an HTTP error, after which the connection is closed.
  void turn_away(const http::Reply& reply) { peer_->answer({}, reply); }

  [[nodiscard]] http::Peer& peer() const { return *peer_; }
  /// Whether it is the relay that owes the next step, as in a long poll.
  [[nodiscard]] bool is_kept_waiting() const { return is_owed_a_reply_ && !peer_->is_writing(); }
  /// When it last sent a whole request, or took a piece of a reply.
  [[nodiscard]] TimePoint last_active() const { return last_active_; }
  [[nodiscard]] std::uint64_t unsent_bytes() const { return unsent_bytes_; }

  std::optional<std::string> user;  ///< Of its last request. Nothing until it has logged in.
  std::string session_id;           ///< That which it has last used.

 private:
  void write_piece(std::string piece);
  void finish_reply();

  std::shared_ptr<http::Peer> peer_;
  OnRequest on_request_;
  TimePoint last_active_ = Clock::now();
  bool is_owed_a_reply_ = false;
  bool keeps_alive_ = true;
  std::optional<http::Request> next_request_;

  Parts unwritten_;
  std::optional<ResultsReader> reader_;  ///< Of the first of those.
  std::uint64_t unsent_bytes_ = 0;
  std::function<void()> on_sent_;
};

}  // namespace ifmap_v1::relay
