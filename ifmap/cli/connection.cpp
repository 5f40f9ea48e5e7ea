#include "ifmap/cli/connection.hpp"

#include <cstdlib>

#include "ifmap/cli/console.hpp"
#include "ifmap/discovery/contrail.hpp"

namespace ifmap::cli {
namespace {

std::string read_password(const Connection& connection) {
  if (!connection.password_file.empty()) return read_secret(connection.password_file);
  const char* password = std::getenv("IFMAP_PASSWORD");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (password == nullptr)
    throw std::invalid_argument{"--user needs a password: set IFMAP_PASSWORD or give --password-file"};
  return password;
}

}  // namespace

zookeeper::Options Connection::zookeeper_options() const {
  return {.address = zookeeper, .digest = digest_file.empty() ? "" : read_secret(digest_file)};
}

ClientOptions Connection::client_options() const {
  if (!names_a_server()) throw std::invalid_argument{"no server is given: use --server https://HOST:PORT"};
  ClientOptions options = client;
  options.root = parse_node(root);
  if (!options.user.empty()) options.password = read_password(*this);
  if (!zookeeper.empty()) options.discovery = zookeeper::source(zookeeper_options(), service);
  if (!discovery.empty()) {
    const Tls own_trust{.ca = discovery_ca, .cert = client.tls.cert, .key = client.tls.key};
    options.discovery =
        discovery::contrail_source({discovery, discovery_ca.empty() ? client.tls : own_trust}, service);
  }
  options.on_log = [least = log_level](LogLevel level, std::string_view message) {
    if (level >= least) log(level, message);
  };
  return options;
}

void Connection::with_each_server(const std::function<void(Session&, const std::string&)>& work) const {
  const ClientOptions options = client_options();
  std::ignore =
      discovery::static_list(options.servers);  // A bad URL must be found before any server is changed.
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
