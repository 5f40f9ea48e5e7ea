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

/// Every certificate in a user's file is then trusted, an intermediate authority's or the peer's own too. By
/// default OpenSSL would ask for the chain up to one that is self-signed.
inline void trust_without_a_root(SSL_CTX& context) {
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(&context), X509_V_FLAG_PARTIAL_CHAIN);
}

}  // namespace ifmap_v1::http
