#include "ifmap/program/introspection_flags.hpp"

#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {

std::unique_ptr<introspection::Server> IntrospectionFlags::serve(Client& client,
                                                                 std::function<RelayStatus()> relay) const {
  if (options.listen.empty()) return nullptr;
  introspection::Options with_relay = options;
  with_relay.relay = std::move(relay);
  auto server = std::make_unique<introspection::Server>(client, with_relay);
  log(LogLevel::info, "introspection at " + server->url());
  if (const std::string limitation = server->limitation(); !limitation.empty())
    log(LogLevel::info, limitation);
  return server;
}

}  // namespace ifmap_v1::cli
