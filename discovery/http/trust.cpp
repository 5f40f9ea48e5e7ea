#include "discovery/http/trust.hpp"

#include <algorithm>
#include <cctype>
#include <new>
#include <stdexcept>
#include <system_error>

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "discovery/http/openssl.hpp"

namespace ifmap::http {
namespace {

std::string normalise_pin(const std::string& given) {
  std::string pin;
  for (const char character : given) {
    if (character != ':') pin += static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  }
  if (pin.size() != 64 || pin.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw std::invalid_argument{"bad pin '" + given + "': expected a SHA-256 fingerprint, 64 hex digits"};
  }
  return pin;
}

void check_loaded(int result, const std::string& what, const std::filesystem::path& file) {
  if (result == 1) return;
  const unsigned long error = ERR_get_error();
  ERR_clear_error();
  const char* reason = ERR_reason_error_string(error);
  std::string cause = reason != nullptr ? reason : "unreadable";
  if (ERR_SYSTEM_ERROR(error)) cause = std::generic_category().message(ERR_GET_REASON(error));
  throw std::invalid_argument{"cannot use " + file.string() + " as " + what + ": " + cause};
}

void load_client_certificate(SSL_CTX* context, const Tls& tls) {
  if (tls.cert.empty()) {
    if (!tls.key.empty()) throw std::invalid_argument{"a client key needs its certificate"};
    return;
  }
  // By default OpenSSL would ask for an encrypted key's pass phrase on the daemon's terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  const std::filesystem::path& key = tls.key.empty() ? tls.cert : tls.key;
  check_loaded(SSL_CTX_use_certificate_chain_file(context, tls.cert.c_str()), "a PEM certificate", tls.cert);
  check_loaded(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), "an unencrypted PEM key",
               key);
  check_loaded(SSL_CTX_check_private_key(context), "the key of " + tls.cert.string(), key);
}

}  // namespace

Trust::Trust(const Tls& tls)
    : context_{SSL_CTX_new(TLS_client_method()), SSL_CTX_free}, insecure_{tls.insecure} {
  if (!context_) throw std::bad_alloc{};
  const int ways = int{!tls.ca.empty()} + int{!tls.pins.empty()} + int{tls.insecure};
  if (ways > 1)
    throw std::invalid_argument{"choose one way to trust the server: a CA file, pins, or insecure"};
  for (const std::string& pin : tls.pins) pins_.push_back(normalise_pin(pin));

  SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context_.get(), SSL_OP_NO_RENEGOTIATION);  // It could swap the judged certificate.
  if (ways == 0) SSL_CTX_set_default_verify_paths(context_.get());
  if (!tls.ca.empty()) {
    check_loaded(SSL_CTX_load_verify_file(context_.get(), tls.ca.c_str()), "a PEM file of authorities",
                 tls.ca);
  }
  load_client_certificate(context_.get(), tls);
}

SSL* Trust::new_connection(const std::string& host) const {
  Owned<SSL, SSL_free> connection{SSL_new(context_.get())};
  if (!connection) throw std::bad_alloc{};
  const bool is_address = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(connection.get()), host.c_str()) == 1;
  if (!is_address) {
    if (SSL_set1_host(connection.get(), host.c_str()) != 1) throw std::bad_alloc{};
    SSL_set_tlsext_host_name(connection.get(), host.c_str());
  }
  return connection.release();
}

std::optional<std::string> Trust::objection(const SSL& connection) const {
  if (insecure_) return std::nullopt;
  const X509* certificate = SSL_get0_peer_certificate(&connection);
  if (certificate == nullptr) return "the server presented no certificate";

  const std::string presented = fingerprint(*certificate);
  if (!pins_.empty()) {
    if (std::ranges::find(pins_, presented) != pins_.end()) return std::nullopt;
    return "untrusted certificate: its SHA-256 " + presented + " matches no pin";
  }
  const long verdict = SSL_get_verify_result(&connection);
  if (verdict == X509_V_OK) return std::nullopt;
  return "untrusted certificate: " + std::string{X509_verify_cert_error_string(verdict)} +
         "; give its CA, or check its SHA-256 and pin it: " + presented;
}

}  // namespace ifmap::http
