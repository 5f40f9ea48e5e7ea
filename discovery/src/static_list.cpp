#include <stdexcept>

#include "base/http/url.hpp"
#include "ifmap/discovery/source.hpp"

namespace ifmap_v1::discovery {
namespace {

class StaticList final : public Source {
 public:
  explicit StaticList(Listing listing) : listing_{std::move(listing)} {}

  void start(Listener listener) override { listener.on_listing(listing_); }
  void refresh() override {}
  void stop() override {}

 private:
  Listing listing_;
};

}  // namespace

Endpoint parse_server(const std::string& url) {
  const http::Url parsed = http::parse_https_url(url);
  return {parsed.to_string(), parsed.host, parsed.port};
}

std::shared_ptr<Source> static_list(const std::vector<std::string>& urls) {
  if (urls.empty()) throw std::invalid_argument{"no server is given"};
  Listing listing{.ordered = true};
  for (const std::string& url : urls) listing.servers.push_back({parse_server(url).url});
  return std::make_shared<StaticList>(std::move(listing));
}

}  // namespace ifmap_v1::discovery
