#include "base/http/message.hpp"

#include <algorithm>

#include <boost/beast/core/string.hpp>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

namespace ifmap_v1::http {
namespace {

using Bytes = std::vector<unsigned char>;

/// Runs one of OpenSSL's two base64 functions.
std::string convert(int (*function)(unsigned char*, const unsigned char*, int), std::string_view text) {
  const Bytes input{text.begin(), text.end()};
  Bytes output((input.size() * 2) + 4);
  const int length = function(output.data(), input.data(), static_cast<int>(input.size()));
  return {output.begin(), output.begin() + std::max(length, 0)};
}

Bytes sha256(std::string_view text) {
  Bytes hash(SHA256_DIGEST_LENGTH);
  if (EVP_Digest(text.data(), text.size(), hash.data(), nullptr, EVP_sha256(), nullptr) != 1)
    throw std::bad_alloc{};
  return hash;
}

}  // namespace

std::string_view find_header(const Headers& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (boost::beast::iequals(key, name)) return value;
  }
  return {};
}

bool is_token(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte > ' ' && byte <= '~'; });
}

bool equals_secret(std::string_view guess, std::string_view secret) {
  // By their hashes, or the time would show the secret's length.
  return CRYPTO_memcmp(sha256(guess).data(), sha256(secret).data(), SHA256_DIGEST_LENGTH) == 0;
}

std::string encode_basic(const Credentials& credentials) {
  return convert(EVP_EncodeBlock, credentials.user + ":" + credentials.password);
}

Credentials decode_basic(std::string_view encoded) {
  std::string text = convert(EVP_DecodeBlock, encoded);
  text.erase(text.find_last_not_of('\0') + 1);  // Padding decodes to zeros.
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return {};
  return {text.substr(0, colon), text.substr(colon + 1)};
}

}  // namespace ifmap_v1::http
