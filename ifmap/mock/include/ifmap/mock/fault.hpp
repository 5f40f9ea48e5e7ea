#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::mock {

/// Something that goes wrong with the server's replies.
struct Fault {
  enum class Kind : std::uint8_t {
    hang,             ///< Sends nothing, and keeps the connection open.
    hang_in_headers,  ///< The same, after half of the HTTP headers.
    hang_in_body,     ///< The same, after half of the body.
    cut,              ///< Closes the connection after half of the body.
    delay,            ///< Answers after `duration`.
    trickle,          ///< Spreads the reply evenly over `duration`.
    junk,             ///< Sends bytes that are not HTTP.
    html,             ///< Sends a web page.
    broken_xml,       ///< Sends half of the body as if it were the whole.
    wrong_reply,      ///< Sends the answer to another request.
    wrong_password,   ///< Refuses the request with HTTP 401.
    interim,          ///< Sends "100 Continue" as soon as it has the request.
    soap_fault,       ///< Refuses the request with HTTP 500 and a SOAP Fault.
    unavailable,      ///< Refuses it with HTTP 503 and a web page, as a proxy does.
    close,            ///< Closes the connection in place of handling the request.
  };

  Kind kind = Kind::hang;
  /// The request whose reply it hits, such as "poll", or "handshake" for a hang in TLS. Empty for all.
  std::string operation = {};
  /// How often it strikes. If not given, until Server::heal().
  std::optional<std::size_t> times = {};
  std::chrono::milliseconds duration = std::chrono::seconds{10};
};

}  // namespace ifmap_v1::mock
