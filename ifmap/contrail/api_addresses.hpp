#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <vector>

#include "base/http/url.hpp"
#include "base/time.hpp"
#include "ifmap/contrail_api.hpp"

namespace ifmap_v1::contrail {

/// Where the API servers are, as given or as discovery lists them. Any thread may use it.
class ApiAddresses {
 public:
  /// Throws std::invalid_argument.
  explicit ApiAddresses(const ContrailApiOptions& options);
  ApiAddresses(const ApiAddresses&) = delete;
  ApiAddresses& operator=(const ApiAddresses&) = delete;
  ~ApiAddresses();

  /// In the order in which to try them. The first call may wait for discovery.
  Result<std::vector<http::Url>> in_order(const std::stop_token& stop);
  /// It becomes the last to be tried.
  void on_failed(const http::Url& url);

 private:
  void on_listing(const discovery::Listing& listing);

  std::shared_ptr<discovery::Source> discovery_;
  Duration timeout_;
  bool is_tls_expected_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<http::Url> urls_;
  std::string problem_;
};

}  // namespace ifmap_v1::contrail
