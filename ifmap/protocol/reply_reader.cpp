#include "ifmap/protocol/reply_reader.hpp"

#include "ifmap/protocol/malformed.hpp"

namespace ifmap_v1::protocol {

ReplyReader::ReplyReader(Origin origin, OnEntries on_entries, const Limits& limits, std::size_t window_size)
    : origin_{origin},
      on_entries_{std::move(on_entries)},
      splitter_{[this](Window& window) { on_window(window); },
                {window_size, limits.max_item_size},
                origin != Origin::server},
      reader_{origin, [this](EntryBatch& batch) { on_batch(batch); }, limits} {}

/// The thread reads `parser_`, so it must end while that is still set.
ReplyReader::~ReplyReader() {
  if (parser_) parser_->abandon();
}

bool ReplyReader::feed(std::string_view bytes) {
  attempt([&] { splitter_.feed(bytes); });
  return is_sound_;
}

Result<Reply> ReplyReader::finish() {
  attempt([&] { splitter_.finish(); });
  if (parser_) parser_->finish();
  // What the reader has found stands earlier in the text.
  const Result<Reply> outcome = reader_.outcome();
  return outcome && cutting_error_ ? *cutting_error_ : outcome;
}

template <class Step>
void ReplyReader::attempt(Step step) {
  try {
    if (is_sound_) step();
  } catch (const Malformed& malformed) {
    cutting_error_ = bad_text(origin_, malformed.what(), splitter_.line_at(malformed.offset()));
    is_sound_ = false;
  }
}

void ReplyReader::on_batch(EntryBatch& batch) {
  if (parser_) return parser_->collect(batch);
  batch.deliver(on_entries_);
}

void ReplyReader::on_window(Window& window) {
  constexpr std::size_t not_worth_a_thread = 2;
  if (!is_sound_) return;
  if (windows_read_++ == not_worth_a_thread) parser_ = std::make_unique<ParserThread>(reader_, on_entries_);
  is_sound_ = parser_ ? parser_->send(window) : reader_.read(window);
}

}  // namespace ifmap_v1::protocol
