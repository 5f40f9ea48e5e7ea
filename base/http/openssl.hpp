#pragma once

#include <memory>
#include <string>

#include <openssl/ssl.h>

namespace ifmap_v1::http {

template <auto Free>
struct FreeWith {
  void operator()(auto* object) const { Free(object); }
};

template <class Object, auto Free>
using Owned = std::unique_ptr<Object, FreeWith<Free>>;

/// The SHA-256 of the certificate, in lower-case hex.
std::string fingerprint(const X509& certificate);

}  // namespace ifmap_v1::http
