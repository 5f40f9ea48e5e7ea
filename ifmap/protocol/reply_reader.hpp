#pragma once

#include <optional>
#include <string_view>

#include "ifmap/protocol/parser_thread.hpp"

namespace ifmap_v1::protocol {

/// Reads one reply as it arrives, in memory that does not depend on its size. A large one is parsed on a
/// second thread.
///
/// Entries are reported before the reply is known to be whole. If finish() fails they must be thrown away.
class ReplyReader {
 public:
  /// `on_entries` runs only inside feed() and finish().
  ReplyReader(Origin origin, OnEntries on_entries, const Limits& limits = {},
              std::size_t window_size = ItemSplitter::usual_size);
  ReplyReader(const ReplyReader&) = delete;
  ReplyReader& operator=(const ReplyReader&) = delete;
  ~ReplyReader();

  /// False once the reply is known to be bad. finish() then says why.
  bool feed(std::string_view bytes);
  Result<Reply> finish();

 private:
  void on_window(Window& window);
  void on_batch(EntryBatch& batch);
  template <class Step>
  void attempt(Step step);

  Origin origin_;
  OnEntries on_entries_;
  ItemSplitter splitter_;
  WindowReader reader_;
  std::size_t windows_read_ = 0;
  bool is_sound_ = true;
  std::optional<Error> cutting_error_;
  std::unique_ptr<ParserThread> parser_;
};

}  // namespace ifmap_v1::protocol
