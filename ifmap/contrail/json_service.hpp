#pragma once

#include <stop_token>
#include <string>

#include <boost/json/value.hpp>

#include "base/http/call.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1::contrail {

/// A blocking connection to a service that takes JSON, and whose requests may be repeated.
class JsonService {
 public:
  JsonService(const http::Url& url, const http::Trust& trust, Duration timeout, const std::stop_token& stop);

  /// A GET if `body` is null, and otherwise a POST. Throws Exception if there is no reply.
  http::Reply call(const std::string& path, const boost::json::value& body, http::Headers headers);

 private:
  std::string base_path_;
  http::BlockingConnection connection_;
};

/// For a reply that is not the one that was wanted.
Error refusal(const http::Reply& reply);

}  // namespace ifmap_v1::contrail
