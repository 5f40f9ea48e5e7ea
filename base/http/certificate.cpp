#include "base/http/certificate.hpp"

#include <array>
#include <chrono>
#include <iterator>
#include <random>
#include <stdexcept>
#include <vector>

#include <boost/algorithm/hex.hpp>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <openssl/x509v3.h>

#include "base/http/openssl.hpp"

namespace ifmap_v1::http {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error{"OpenSSL could not make a certificate"};
}

template <class Write>
std::string pem(Write write) {
  const Owned<BIO, BIO_free> memory{BIO_new(BIO_s_mem())};
  require(memory && write(memory.get()) == 1);
  std::string text(BIO_ctrl_pending(memory.get()), '\0');
  BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

void add_name_part(X509_NAME* name, const char* field, const std::string& text) {
  const std::vector<unsigned char> bytes{text.begin(), text.end()};
  require(X509_NAME_add_entry_by_txt(name, field, MBSTRING_UTF8, bytes.data(), static_cast<int>(bytes.size()),
                                     -1, 0) == 1);
}

}  // namespace

std::string fingerprint(const X509& certificate) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  X509_digest(&certificate, EVP_sha256(), digest.data(), nullptr);
  std::string hex;
  boost::algorithm::hex_lower(digest, std::back_inserter(hex));
  return hex;
}

Identity make_identity(const std::string& common_name) {
  const Owned<EVP_PKEY, EVP_PKEY_free> key{EVP_EC_gen("P-256")};
  const Owned<X509, X509_free> owned{X509_new()};
  const Owned<X509_EXTENSION, X509_EXTENSION_free> hosts{
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1,IP:::1")};
  require(key && owned && hosts);

  constexpr long day = std::chrono::seconds{std::chrono::days{1}}.count();
  X509* certificate = owned.get();
  X509_set_version(certificate, X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -day);
  X509_gmtime_adj(X509_getm_notAfter(certificate), day * 365 * 30);  // A relay keeps its own for good.
  // Distinct subjects let several of these share one CA file.
  const unsigned serial = std::random_device{}();
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial);
  add_name_part(X509_get_subject_name(certificate), "CN", common_name);
  add_name_part(X509_get_subject_name(certificate), "serialNumber", std::to_string(serial));
  X509_set_issuer_name(certificate, X509_get_subject_name(certificate));
  X509_add_ext(certificate, hosts.get(), -1);
  X509_set_pubkey(certificate, key.get());
  require(X509_sign(certificate, key.get(), EVP_sha256()) > 0);

  return {pem([&](BIO* out) { return PEM_write_bio_X509(out, certificate); }), pem([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          }),
          fingerprint(*certificate)};
}

}  // namespace ifmap_v1::http
