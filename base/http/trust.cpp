#include "base/http/trust.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <new>
#include <stdexcept>
#include <system_error>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "base/http/openssl.hpp"

namespace ifmap_v1::http {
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
  check_loaded(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM),
               tls.key.empty() ? "an unencrypted PEM key too, in place of --key" : "an unencrypted PEM key",
               key);
  check_loaded(SSL_CTX_check_private_key(context), "the key of " + tls.cert.string(), key);
}

void check_name_settings(const Tls& tls) {
  if (tls.any_server_name && !tls.server_name.empty())
    throw std::invalid_argument{"give either a server name or any server name, not both"};
  // Anyone can get a certificate for some name from a public authority.
  if (tls.any_server_name && tls.ca.empty() && tls.pins.empty() && !tls.insecure)
    throw std::invalid_argument{"accepting any server name needs a CA file"};
}

bool is_address(const std::string& host) {
  const Owned<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free> parsed{a2i_IPADDRESS(host.c_str())};
  return parsed != nullptr;
}

bool is_for(X509& certificate, const std::string& host) {
  if (is_address(host)) return X509_check_ip_asc(&certificate, host.c_str(), 0) == 1;
  return X509_check_host(&certificate, host.data(), host.size(), 0, nullptr) == 1;
}

/// The hosts and addresses that it is for, as printable text.
std::string names_in(const X509& certificate) {
  const Owned<BIO, BIO_free> text{BIO_new(BIO_s_mem())};
  X509_EXTENSION* names =
      X509_get_ext(&certificate, X509_get_ext_by_NID(&certificate, NID_subject_alt_name, -1));
  if (names == nullptr || X509V3_EXT_print(text.get(), names, 0, 0) != 1)
    X509_NAME_print_ex(text.get(), X509_get_subject_name(&certificate), 0, XN_FLAG_RFC2253);
  std::string line(200, '\0');
  line.resize(static_cast<std::size_t>(
      std::max(BIO_read(text.get(), line.data(), static_cast<int>(line.size())), 0)));
  std::ranges::replace_if(line, [](char character) { return character < ' ' || character > '~'; }, '?');
  return line;
}

std::vector<std::string> pins_in(const Tls& tls) {
  std::vector<std::string> pins;
  pins.reserve(tls.pins.size());
  for (const std::string& pin : tls.pins) pins.push_back(normalise_pin(pin));
  return pins;
}

std::shared_ptr<SSL_CTX> client_context(const Tls& tls) {
  const int ways = int{!tls.ca.empty()} + int{!tls.pins.empty()} + int{tls.insecure};
  if (ways > 1)
    throw std::invalid_argument{"choose one way to trust the server: a CA file, pins, or insecure"};
  check_name_settings(tls);

  std::shared_ptr<SSL_CTX> context{SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  if (!context) throw std::bad_alloc{};
  SSL_CTX_set_min_proto_version(context.get(), tls.old_tls ? TLS1_VERSION : TLS1_2_VERSION);
  if (tls.old_tls) {
    SSL_CTX_set_security_level(context.get(), 0);
    SSL_CTX_set_options(context.get(), SSL_OP_LEGACY_SERVER_CONNECT);
  }
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);  // It could swap the judged certificate.
  if (ways == 0) SSL_CTX_set_default_verify_paths(context.get());
  if (!tls.ca.empty()) {
    check_loaded(SSL_CTX_load_verify_file(context.get(), tls.ca.c_str()), "a PEM file of authorities",
                 tls.ca);
    trust_without_a_root(*context);
  }
  load_client_certificate(context.get(), tls);
  return context;
}

}  // namespace

Trust::Trust(const Tls& tls, TrustAdvice advice)
    : context_{{tls.ca, tls.cert, tls.key}, [tls] { return client_context(tls); }},
      pins_{pins_in(tls)},
      insecure_{tls.insecure},
      server_name_{tls.server_name},
      any_server_name_{tls.any_server_name},
      advice_{advice} {}

SSL* Trust::new_connection(const std::string& host) const {
  Owned<SSL, SSL_free> connection{SSL_new(context_.current().get())};
  if (!connection) throw std::bad_alloc{};
  const std::string& name = server_name_.empty() ? host : server_name_;
  if (!is_address(name)) SSL_set_tlsext_host_name(connection.get(), name.c_str());
  return connection.release();
}

std::string Trust::advice_on(int openssl_error) const {
  constexpr std::array signs_of_age{SSL_R_UNSUPPORTED_PROTOCOL, SSL_R_TLSV1_ALERT_PROTOCOL_VERSION,
                                    SSL_R_DH_KEY_TOO_SMALL, SSL_R_UNSAFE_LEGACY_RENEGOTIATION_DISABLED};
  const bool is_old =
      std::ranges::count(signs_of_age, ERR_GET_REASON(static_cast<unsigned long>(openssl_error))) > 0;
  return is_old && !advice_.for_old_tls.empty() ? "; " + std::string{advice_.for_old_tls} : "";
}

std::optional<std::string> Trust::objection(const SSL& connection, const std::string& host) const {
  if (insecure_) return std::nullopt;
  X509* certificate = SSL_get0_peer_certificate(&connection);
  if (certificate == nullptr) return "the server presented no certificate";

  const std::string presented = fingerprint(*certificate);
  if (!pins_.empty()) {
    if (std::ranges::find(pins_, presented) != pins_.end()) return std::nullopt;
    return "untrusted certificate: its SHA-256 " + presented + " matches no pin" +
           (advice_.to_pin.empty() ? "" : "; if it is right, " + std::string{advice_.to_pin});
  }
  const auto untrusted = [&](std::string_view cause, std::string_view remedy) {
    std::string text = fmt::format("untrusted certificate: {}; {}", cause, remedy);
    if (advice_.to_pin.empty()) return text;
    return fmt::format("{}, or check its SHA-256 and {}: {}", text, advice_.to_pin, presented);
  };
  const long verdict = SSL_get_verify_result(&connection);
  if (verdict != X509_V_OK) {
    const bool is_of_its_dates =
        verdict == X509_V_ERR_CERT_HAS_EXPIRED || verdict == X509_V_ERR_CERT_NOT_YET_VALID;
    return untrusted(X509_verify_cert_error_string(verdict),
                     is_of_its_dates ? "check the clock, renew it" : advice_.for_issuer);
  }
  // OpenSSL keeps only the last fault that it finds, so the name is checked apart from the chain.
  const std::string& name = server_name_.empty() ? host : server_name_;
  if (any_server_name_ || is_for(*certificate, name)) return std::nullopt;
  return untrusted(fmt::format("{} mismatch: it is for {}, not for {}",
                               is_address(name) ? "IP address" : "hostname", names_in(*certificate), name),
                   advice_.for_name);
}

}  // namespace ifmap_v1::http
