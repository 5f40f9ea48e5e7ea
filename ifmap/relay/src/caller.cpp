#include "ifmap/relay/src/caller.hpp"

#include <utility>

#include <fmt/format.h>

#include "ifmap/relay/src/markup.hpp"

namespace ifmap_v1::relay {

void Caller::receive(http::Request request) {
  // A request can arrive just before we hear that the last reply has gone out. More than one is a flood.
  if (next_request_) return peer_->close();
  if (std::exchange(is_owed_a_reply_, true)) {
    next_request_ = std::move(request);
    return;
  }
  last_active_ = Clock::now();
  keeps_alive_ = request.keeps_alive;
  on_request_(*this, request);
}

void Caller::answer(Parts answer, std::function<void()> on_sent, std::string_view header_lines) {
  unwritten_ = std::move(answer);
  unwritten_.push_back(as_results(std::string{envelope_end}));
  std::uint64_t size = envelope_start().size();
  for (const std::shared_ptr<const Results>& part : unwritten_) size += part->size;
  std::string start = fmt::format(
      "HTTP/1.1 200 OK\r\nContent-Type: application/soap+xml; charset=utf-8\r\n{}Content-Length: {}\r\n\r\n",
      header_lines, size);
  unsent_bytes_ = start.size() + size;
  on_sent_ = std::move(on_sent);
  last_active_ = Clock::now();
  write_piece(std::move(start) + envelope_start());
}

void Caller::write_piece(std::string piece) {
  while (!unwritten_.empty() && piece.size() < ResultsReader::piece_size) {
    if (!reader_) reader_.emplace(*unwritten_.front());
    if (reader_->read(piece)) break;
    reader_.reset();
    unwritten_.pop_front();
  }
  const std::size_t size = piece.size();
  peer_->write(std::move(piece), [weak = weak_from_this(), size] {
    const std::shared_ptr<Caller> self = weak.lock();
    if (!self) return;
    self->last_active_ = Clock::now();
    self->unsent_bytes_ -= size;
    if (self->unwritten_.empty()) return self->finish_reply();
    self->write_piece({});
  });
}

void Caller::finish_reply() {
  is_owed_a_reply_ = false;
  if (const std::function<void()> on_sent = std::exchange(on_sent_, {})) on_sent();
  if (!keeps_alive_) return peer_->close();
  if (std::optional<http::Request> next = std::exchange(next_request_, {})) receive(std::move(*next));
}

}  // namespace ifmap_v1::relay
