#pragma once

#include "base/http/call.hpp"
#include "tests/support/observed.hpp"

namespace ifmap_v1::test {

/// One exchange, on a connection of its own.
inline std::variant<http::Reply, http::Failure> call(const std::string& url, http::Request request,
                                                     Duration limit = patience) {
  return http::BlockingConnection{http::parse_url(url), http::Trust{{}, {}}, limit}.call(std::move(request));
}

}  // namespace ifmap_v1::test
