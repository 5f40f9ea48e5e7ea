#include "ifmap/program/introspection_flags.hpp"

#include "base/escape.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {

std::unique_ptr<introspection::Listeners> IntrospectionFlags::serve(
    Client& client, std::string_view name, std::function<RelayStatus()> relay) const {
  std::unique_ptr<introspection::OwnerSocket> socket;
  std::string news;
  try {
    socket = std::make_unique<introspection::OwnerSocket>(name);
    news = "the socket for `ifmap status` is " + socket->path().string();
  } catch (const std::runtime_error& error) {
    news = std::string{"there is no socket for `ifmap status`: "} + error.what();
  }
  const LogLevel level = socket ? LogLevel::info : LogLevel::warning;

  introspection::Options with_relay = options;
  with_relay.relay = std::move(relay);
  std::unique_ptr<introspection::Listeners> listeners;
  if (socket || !options.listen.empty())
    listeners = std::make_unique<introspection::Listeners>(client, with_relay, std::move(socket));
  // Scripts read the port from the first line of the log.
  if (!options.listen.empty()) {
    log(LogLevel::info, "introspection at " + listeners->url());
    if (const std::string limitation = listeners->limitation(); !limitation.empty())
      log(LogLevel::info, limitation);
  }
  log(level, printable(news));
  return listeners;
}

}  // namespace ifmap_v1::cli
