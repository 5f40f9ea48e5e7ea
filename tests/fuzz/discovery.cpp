// Whatever a registry answers, every server that comes of it has a URL that the client accepts as it is.

#include <boost/json/parse.hpp>

#include "base/http/reply_parser.hpp"
#include "base/http/url.hpp"
#include "discovery/internal/registry_replies.hpp"
#include "tests/fuzz/fuzz.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace ifmap_v1;
  std::string body;
  http::ReplyParser parser{[](const http::ReplyHead&) {}, [&](std::string_view piece) { body += piece; }};
  boost::system::error_code is_not_http;
  parser.put(boost::asio::buffer(bytes, size), is_not_http);

  boost::json::error_code ignored;
  const boost::json::value reply =
      boost::json::parse(is_not_http ? fuzz::as_text(bytes, size) : body, ignored);
  std::vector<discovery::Server> servers = discovery::contrail_listing(reply, "IfmapServer").servers;
  if (const std::optional<std::string> url = discovery::curator_url(reply)) servers.push_back({*url});
  for (const discovery::Server& server : servers) {
    fuzz::check_is_harmless(server.url);
    fuzz::check(http::parse_https_url(server.url).to_string() == server.url,
                "a listed URL is in its final form");
  }
  const std::chrono::seconds ttl = discovery::contrail_ttl(reply);
  fuzz::check(ttl.count() >= 1 && ttl.count() <= 1800, "the service is asked again, and not at once");
  return 0;
}
