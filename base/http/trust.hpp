#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <openssl/types.h>

#include "base/rotating.hpp"
#include "ifmap/tls.hpp"

namespace ifmap_v1::http {

/// The client's TLS settings, which its connections share. Each new one gets the files as they are by then.
class Trust {
 public:
  /// Throws std::invalid_argument if a file is unusable, a pin is malformed or settings contradict.
  explicit Trust(const Tls& tls);

  /// A new connection's TLS state. The caller owns it.
  [[nodiscard]] SSL* new_connection(const std::string& host) const;

  /// Why the server at the end of this finished handshake is not trusted, if it is not. Nothing may be sent
  /// before asking. Judging afterwards, rather than during the handshake, lets the message give the pin.
  [[nodiscard]] std::optional<std::string> objection(const SSL& connection, const std::string& host) const;

  [[nodiscard]] std::optional<FileNews> check_files() const { return context_.check(); }

 private:
  Rotating<std::shared_ptr<SSL_CTX>> context_;
  std::vector<std::string> pins_;
  bool insecure_;
  std::string server_name_;
  bool any_server_name_;
};

}  // namespace ifmap_v1::http
