#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/types.h>

#include "base/rotating.hpp"
#include "ifmap/tls.hpp"

namespace ifmap_v1::http {

/// How a user can come to trust one kind of peer. Each has options of its own, and advice must name those.
struct TrustAdvice {
  std::string_view for_issuer;  ///< Such as "give its CA with --ca".
  std::string_view for_name;
  std::string_view to_pin = {};  ///< The fingerprint follows it. Empty if this peer takes no pin.
  std::string_view for_old_tls = {};
};

/// The client's TLS settings, which its connections share. Each new one gets the files as they are by then.
class Trust {
 public:
  /// Throws std::invalid_argument if a file is unusable, a pin is malformed or settings contradict.
  Trust(const Tls& tls, TrustAdvice advice);

  /// A new connection's TLS state. The caller owns it.
  [[nodiscard]] SSL* new_connection(const std::string& host) const;

  /// Why the server at the end of this finished handshake is not trusted, if it is not. Nothing may be sent
  /// before asking. Judging afterwards, rather than during the handshake, lets the message give the pin.
  [[nodiscard]] std::optional<std::string> objection(const SSL& connection, const std::string& host) const;

  /// To follow the message of a failed handshake. It may be empty.
  [[nodiscard]] std::string advice_on(int openssl_error) const;

  [[nodiscard]] std::optional<FileNews> check_files() const { return context_.check(); }
  /// Another one whenever the files have been read again.
  [[nodiscard]] std::shared_ptr<const void> version() const { return context_.current(); }

 private:
  Rotating<std::shared_ptr<SSL_CTX>> context_;
  std::vector<std::string> pins_;
  bool insecure_;
  std::string server_name_;
  bool any_server_name_;
  TrustAdvice advice_;
};

}  // namespace ifmap_v1::http
