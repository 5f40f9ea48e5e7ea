#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ifmap_v1::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// Empty if there is none. Names are compared without case.
std::string_view find_header(const Headers& headers, std::string_view name);

struct Request {
  std::string method = "POST";
  std::string target = "/";
  Headers headers;
  std::string body;
  bool keeps_alive = true;  ///< Of one that a server has received: whether more may follow.

  [[nodiscard]] std::string_view header(std::string_view name) const { return find_header(headers, name); }
};

struct ReplyHead {
  unsigned status = 0;
  std::optional<std::uint64_t> body_size = {};
  Headers headers = {};
};

struct Reply {
  unsigned status = 200;
  Headers headers = {};
  std::string body = {};
};

/// Whether a secret is ASCII without spaces, and so can stand in a header as it is.
bool is_token(std::string_view text);

/// Compares in a time that does not show how much of a guess was right.
bool equals_secret(std::string_view guess, std::string_view secret);

struct Credentials {
  std::string user;
  std::string password;
};

/// The base64 part of a Basic Authorization header, and its inverse, which gives an empty user for junk.
std::string encode_basic(const Credentials& credentials);
Credentials decode_basic(std::string_view encoded);

}  // namespace ifmap_v1::http
