#include "ifmap/cli/connection.hpp"

#include <cstdlib>

#include "ifmap/cli/console.hpp"
#include "ifmap/discovery/contrail.hpp"

namespace ifmap::cli {
namespace {

std::string read_password(const Connection& connection, bool is_the_daemon) {
  if (!connection.password_file.empty()) return read_secret(connection.password_file);
  if (is_the_daemon) return connection.config->client.password;
  const char* password = std::getenv("IFMAP_PASSWORD");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (password == nullptr)
    throw std::invalid_argument{"--user needs a password: set IFMAP_PASSWORD or give --password-file"};
  return password;
}

bool says_whom_to_trust(const Tls& tls) { return !tls.ca.empty() || !tls.pins.empty() || tls.insecure; }

/// The file's certificate is the daemon's login as much as its password is.
void complete_from(const ContrailConfig& config, ClientOptions& options) {
  const ClientOptions& daemon = config.client;
  if (options.user.empty() && options.tls.cert.empty()) {
    throw std::invalid_argument{
        "--config needs --user: logging in as the file's user would end the daemon's session. "
        "Give another, such as reader; or name the daemon's if it is not running"};
  }
  if (!says_whom_to_trust(options.tls)) options.tls.ca = daemon.tls.ca;
  if (!says_whom_to_trust(options.tls)) {
    throw std::invalid_argument{
        "the file has no certs_store, so Contrail verifies no server: give --pin, --ca or --insecure. "
        "`ifmap dump --server URL` shows the fingerprint to pin"};
  }
  for (const std::string& note : config.notes) log(LogLevel::info, note);
  if (options.user != daemon.user) return;
  log(LogLevel::warning, "using the daemon's login from the file, which on irond ends the daemon's session");
  if (options.tls.cert.empty())
    std::tie(options.tls.cert, options.tls.key) = std::tie(daemon.tls.cert, daemon.tls.key);
}

std::shared_ptr<discovery::Source> contrail_discovery(const Connection& connection, const Tls& like_servers) {
  discovery::ContrailOptions options = connection.discovery.empty()
                                           ? connection.config->discovery
                                           : discovery::ContrailOptions{connection.discovery};
  if (options.tls.cert.empty())
    std::tie(options.tls.cert, options.tls.key) = std::tie(like_servers.cert, like_servers.key);
  if (!connection.discovery_ca.empty()) options.tls.ca = connection.discovery_ca;
  if (options.tls.ca.empty())
    options.tls = {like_servers.ca, like_servers.pins, like_servers.insecure, options.tls.cert,
                   options.tls.key};
  return discovery::contrail_source(options, connection.service);
}

}  // namespace

void Connection::read_config(const std::filesystem::path& file) {
  const ClientOptions& given = config.emplace(read_contrail_config(file).value()).client;
  client.end_of_rib = given.end_of_rib;
  client.quiet_period = given.quiet_period;
  client.refill_period = given.refill_period;
  client.setup_timeout = given.setup_timeout;
}

zookeeper::Options Connection::zookeeper_options() const {
  return {.address = zookeeper, .digest = digest_file.empty() ? "" : read_secret(digest_file)};
}

ClientOptions Connection::client_options() const {
  if (!names_a_server() && !config)
    throw std::invalid_argument{"no server is given: use --server https://HOST:PORT"};
  ClientOptions options = client;
  options.root = parse_node(root);
  if (config) complete_from(*config, options);
  if (!options.user.empty())
    options.password = read_password(*this, config && options.user == config->client.user);
  if (!names_a_server()) options.servers = config->client.servers;
  if (!zookeeper.empty()) {
    options.discovery = zookeeper::source(zookeeper_options(), service);
  } else if (options.servers.empty()) {
    options.discovery = contrail_discovery(*this, options.tls);
  }
  options.on_log = log;
  return options;
}

void Connection::with_each_server(const std::function<void(Session&, const std::string&)>& work) const {
  const ClientOptions options = client_options();
  if (options.servers.empty())
    throw std::invalid_argument{"the file has no server_url: use --server https://HOST:PORT"};
  // A bad URL must be found before any server is changed.
  for (const std::string& server : options.servers) discovery::parse_server(server);
  std::optional<Error> failure;
  for (const std::string& server : options.servers) {
    try {
      Session session = Session::open(session_options(options, server)).value();
      work(session, server);
      std::ignore = session.end();  // The work is done, whatever becomes of this.
    } catch (const Exception& error) {
      if (failure) log(LogLevel::error, failure->message);
      failure = Error{error.cause(), server + ": " + error.what()};
    }
  }
  if (failure) throw Exception{*failure};
}

}  // namespace ifmap::cli
