#include "ifmap/program/introspection_flags.hpp"

#include "base/http/server.hpp"
#include "ifmap/introspection/routes.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {

std::unique_ptr<introspection::Server> IntrospectionFlags::serve(Client& client,
                                                                 std::function<RelayStatus()> relay) const {
  if (options.listen.empty()) return nullptr;
  introspection::Options with_relay = options;
  with_relay.relay = std::move(relay);
  auto server = std::make_unique<introspection::Server>(client, with_relay);
  log(LogLevel::info, "introspection at " + server->url());
  const bool is_guarded = !options.read_token_file.empty() && !options.cert.empty();
  if (!is_guarded && !http::is_loopback(http::parse_url(server->url()).host))
    log(LogLevel::info, introspection::only_health);
  return server;
}

}  // namespace ifmap_v1::cli
