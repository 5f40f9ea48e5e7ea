#include "discovery/internal/static_list.hpp"

#include <stdexcept>

#include "base/http/url.hpp"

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

std::shared_ptr<Source> static_list(const std::vector<std::string>& urls) {
  if (urls.empty()) throw std::invalid_argument{"no server is given"};
  Listing listing{.ordered = true};
  for (const std::string& url : urls) listing.servers.push_back({http::parse_https_url(url).to_string()});
  return std::make_shared<StaticList>(std::move(listing));
}

}  // namespace ifmap_v1::discovery
