#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "ifmap/limits.hpp"
#include "ifmap/protocol/entry_batch.hpp"
#include "ifmap/protocol/item_splitter.hpp"
#include "ifmap/protocol/relay_report.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1::protocol {

/// All of a reply but its entries.
struct Reply {
  std::string element;        ///< What it is: "pollResult", "subscribeReceived" and so on.
  bool has_snapshot = false;  ///< Whether it held a searchResult, even an empty one.
  std::string session_id;
  std::string publisher_id;
  std::optional<RelayReport> relay = {};  ///< From its HTTP header.
};

/// The Error::code of a SOAP Fault.
inline constexpr const char* soap_fault = "Fault";

enum class Origin : std::uint8_t {
  server,
  file,  ///< May have been cut out of its envelope. Errors give the line.
};

/// Turns the windows of one reply into entries.
class WindowReader {
 public:
  /// It must leave the batch empty.
  using OnBatch = std::function<void(EntryBatch&)>;

  WindowReader(Origin origin, OnBatch on_batch, const Limits& limits);
  WindowReader(const WindowReader&) = delete;
  WindowReader& operator=(const WindowReader&) = delete;
  ~WindowReader();

  /// Spoils the text. False once the reply is known to be bad.
  bool read(Window& window);
  /// An errorResult or a SOAP Fault is a failure, wherever it stands.
  [[nodiscard]] Result<Reply> outcome() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

Error bad_text(Origin origin, std::string_view cause, std::size_t line);

}  // namespace ifmap_v1::protocol
