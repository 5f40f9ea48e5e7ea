#include "ifmap/contrail/api_addresses.hpp"

#include <algorithm>
#include <random>

namespace ifmap_v1::contrail {

ApiAddresses::ApiAddresses(const ContrailApiOptions& options)
    : discovery_{options.discovery},
      timeout_{options.timeout},
      is_tls_expected_{!options.tls.ca.empty() || !options.tls.pins.empty() || options.tls.insecure} {
  for (const std::string& url : options.urls) urls_.push_back(http::parse_url(url));
  if (urls_.empty() == (discovery_ == nullptr))
    throw std::invalid_argument{"Contrail's API needs either URLs or discovery"};
  if (!discovery_) return;
  discovery_->start({[this](const discovery::Listing& listing) { on_listing(listing); },
                     [this](std::string problem) {
                       const std::lock_guard lock{mutex_};
                       problem_ = std::move(problem);
                       changed_.notify_all();
                     }});
}

ApiAddresses::~ApiAddresses() {
  if (discovery_) discovery_->stop();
}

/// Discovery does not say whether an API speaks TLS.
void ApiAddresses::on_listing(const discovery::Listing& listing) {
  std::vector<http::Url> urls;
  for (const discovery::Server& server : listing.servers) {
    try {
      urls.push_back(http::parse_url(server.url));
      urls.back().tls = is_tls_expected_;
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
  std::ranges::shuffle(urls, std::random_device{});
  const std::lock_guard lock{mutex_};
  if (!urls.empty()) urls_ = std::move(urls);
  changed_.notify_all();
}

Result<std::vector<http::Url>> ApiAddresses::in_order(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  changed_.wait_for(lock, stop, timeout_, [this] { return !urls_.empty() || !problem_.empty(); });
  if (urls_.empty())
    return Error{Cause::unreachable, "discovery: " + (problem_.empty() ? "no answer" : problem_)};
  return urls_;
}

void ApiAddresses::on_failed(const http::Url& url) {
  if (discovery_) discovery_->refresh();
  const std::lock_guard lock{mutex_};
  const auto failed = std::ranges::find(urls_, url.to_string(), &http::Url::to_string);
  if (failed != urls_.end()) std::ranges::rotate(failed, std::next(failed), urls_.end());
}

}  // namespace ifmap_v1::contrail
