#pragma once

#include <stop_token>
#include <string>

#include "base/http/message.hpp"
#include "base/http/trust.hpp"
#include "base/http/url.hpp"
#include "base/time.hpp"
#include "ifmap/contrail_api.hpp"

namespace ifmap_v1::contrail {

class Keystone {
 public:
  /// Throws std::invalid_argument.
  Keystone(KeystoneLogin login, Duration timeout);

  [[nodiscard]] bool has_tls() const { return url_.tls; }

  /// Throws Exception. A login that was refused is not tried again for long, since a few tries lock the
  /// account.
  [[nodiscard]] std::string new_token(const std::stop_token& stop);

 private:
  [[nodiscard]] http::Reply ask(bool in_v2, const std::stop_token& stop) const;

  KeystoneLogin login_;
  http::Url url_;
  http::Trust trust_;
  Duration timeout_;
  bool speaks_v2_;
  TimePoint may_try_at_;
};

}  // namespace ifmap_v1::contrail
