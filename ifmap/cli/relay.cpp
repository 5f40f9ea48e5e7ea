#include "ifmap/relay.hpp"

#include <iostream>

#include <sys/resource.h>

#include "base/host_name.hpp"
#include "base/http/server.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/relay_files.hpp"
#include "ifmap/program/daemon.hpp"

namespace ifmap_v1::cli {
namespace {

/// Other names of this host are not known here. The relay refuses its own client under those too.
bool leads_to(const std::string& url, const http::ServerOptions& place) {
  const http::Url server = http::parse_https_url(url);
  const std::string host = server.host == "localhost" ? "127.0.0.1" : server.host;
  const bool listens_everywhere = place.address == "0.0.0.0" || place.address == "::";
  const bool is_this_host = http::is_loopback(host) || host == host_name();
  return server.port == place.port && (host == place.address || (listens_everywhere && is_this_host));
}

/// Once the control-node is behind the relay, the server_url in its file is the relay's own.
Connection upstream_of(const Relay& command) {
  Connection connection = command.connection;
  const http::ServerOptions place = http::listening_on(command.server.listen, "--listen", 8453);
  for (const std::string& server : connection.client.servers) {
    if (leads_to(server, place)) throw std::invalid_argument{"--server " + server + " is this relay itself"};
  }
  if (!connection.config || connection.names_a_server()) return connection;
  std::vector<std::string>& servers = connection.config->client.servers;
  if (servers.empty() || !leads_to(servers.front(), place)) return connection;
  servers.clear();
  if (connection.config->discovery.url.empty()) {
    throw std::invalid_argument{
        "the file's server_url is this relay, and its [DISCOVERY] is unusable: give --server or --discovery"};
  }
  log(LogLevel::info, "the file's server_url is this relay, so the servers are taken from its [DISCOVERY]");
  return connection;
}

/// The usual soft limit is 1,024, which a higher --max-connections would pass.
void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Exit run(const Relay& command) {
  const StopSignals signals;
  relay::Options options = command.server;
  options.on_log = log;
  if (options.users.empty() && options.client_ca.empty() && !options.no_login)
    throw std::invalid_argument{"say who may log in: give --users or --client-ca, or on loopback --no-login"};
  allow_all_descriptors();

  const Connection upstream = upstream_of(command);
  ClientOptions of_the_client = upstream.client_options();
  add_own_files(upstream, of_the_client, options);
  Client client{of_the_client};
  const relay::Server server{client, options};
  const std::unique_ptr<introspection::Listeners> introspection =
      command.introspection.serve(client, "relay", [&server] { return server.status(); });
  std::cout << "--server " << server.url() << " --pin " << server.status().pin << '\n';
  flush_output();
  client.start();
  keep_running(signals, Reader::not_needed, [&] {
    return condition_of(client) + "; subscribers: " + std::to_string(server.status().subscribers.size());
  });
  return Exit::done;
}

}  // namespace ifmap_v1::cli
