#pragma once

#include <string>

namespace ifmap_v1::http {

struct Identity {
  std::string certificate_pem;
  std::string key_pem;
  std::string fingerprint;
};

/// A new self-signed certificate, valid for localhost, 127.0.0.1 and ::1.
Identity make_identity(const std::string& common_name);

}  // namespace ifmap_v1::http
