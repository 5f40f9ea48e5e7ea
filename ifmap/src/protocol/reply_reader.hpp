#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "ifmap/entry.hpp"
#include "ifmap/result.hpp"
#include "ifmap/src/protocol/windows.hpp"

namespace ifmap::protocol {

/// All of a reply but its entries.
struct Reply {
  std::string element;        ///< What it is: "pollResult", "subscribeReceived" and so on.
  bool has_snapshot = false;  ///< Whether it held a searchResult, even an empty one.
  std::string session_id;
  std::string publisher_id;
};

/// The entry is valid only during the call.
using OnEntry = std::function<void(const Entry&)>;

/// Reads one reply as it arrives, in memory that does not depend on its size.
///
/// Entries are reported before the reply is known to be whole. If finish() fails they must be thrown away.
class ReplyReader {
 public:
  enum class Origin : std::uint8_t {
    server,
    file,  ///< May have been cut out of its envelope. Errors give the line.
  };

  ReplyReader(Origin origin, OnEntry on_entry, Windows::Sizes sizes = {});
  ReplyReader(const ReplyReader&) = delete;
  ReplyReader& operator=(const ReplyReader&) = delete;
  ~ReplyReader();

  /// False once the reply is known to be bad. finish() then says why.
  bool feed(std::string_view bytes);
  /// An errorResult is a failure, wherever it stands.
  Result<Reply> finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap::protocol
