#include "ifmap/program/introspection_flags.hpp"

#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {

std::unique_ptr<introspection::Server> IntrospectionFlags::serve(Client& client,
                                                                 std::function<RelayStatus()> relay) const {
  if (listen.empty()) return nullptr;
  const introspection::Options options{listen, token_file.empty() ? "" : read_secret(token_file),
                                       std::move(relay)};
  auto server = std::make_unique<introspection::Server>(client, options);
  log(LogLevel::info, "introspection at " + server->url());
  return server;
}

}  // namespace ifmap_v1::cli
