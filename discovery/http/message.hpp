#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ifmap/namespace.hpp"

namespace ifmap::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method = "POST";
  std::string target = "/";
  Headers headers;
  std::string body;

  /// Empty if there is none. Names are compared without case.
  [[nodiscard]] std::string_view header(std::string_view name) const;
};

struct Credentials {
  std::string user;
  std::string password;
};

/// The base64 part of a Basic Authorization header, and its inverse, which gives an empty user for junk.
std::string encode_basic(const Credentials& credentials);
Credentials decode_basic(std::string_view encoded);

}  // namespace ifmap::http
