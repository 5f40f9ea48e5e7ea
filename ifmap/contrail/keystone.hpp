#pragma once

#include <stop_token>
#include <string>

#include "base/http/trust.hpp"
#include "base/http/url.hpp"
#include "base/time.hpp"
#include "ifmap/contrail_api.hpp"

namespace ifmap_v1::contrail {

class Keystone {
 public:
  /// Throws std::invalid_argument.
  Keystone(KeystoneLogin login, Duration timeout);

  /// Throws Exception.
  [[nodiscard]] std::string new_token(const std::stop_token& stop) const;

 private:
  KeystoneLogin login_;
  http::Url url_;
  http::Trust trust_;
  Duration timeout_;
};

}  // namespace ifmap_v1::contrail
