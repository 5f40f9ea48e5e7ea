#include "ifmap/program/connection.hpp"

#include <fmt/format.h>

#include "base/environment.hpp"
#include "base/http/url.hpp"
#include "discovery/internal/contrail_tls.hpp"
#include "discovery/internal/first_listing.hpp"
#include "ifmap/contrail/embedded_server.hpp"
#include "ifmap/contrail/listed_hosts.hpp"
#include "ifmap/discovery/contrail.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {
namespace {

constexpr const char* api_service = "ApiServer";

/// `flags` is what the flags `user` and `password-file` begin with.
std::string password_in(const char* variable, const std::string& flags) {
  if (const std::optional<std::string> password = environment_variable(variable)) return *password;
  throw std::invalid_argument{
      fmt::format("{0}user needs a password: set {1} or give {0}password-file", flags, variable)};
}

void read_password(const Connection& connection, ClientOptions& options) {
  if (!connection.password_file.empty())
    return take_secret_from(connection.password_file, options.password, options.password_file);
  const bool is_the_daemon = connection.config && options.user == connection.config->client.user;
  options.password = is_the_daemon ? connection.config->client.password : password_in("IFMAP_PASSWORD", "--");
}

bool says_whom_to_trust(const Tls& tls) { return !tls.ca.empty() || !tls.pins.empty() || tls.insecure; }

/// The file's certificate is the daemon's login as much as its password is.
void complete_from(const ContrailConfig& config, bool uses_discovery, ClientOptions& options) {
  const ClientOptions& daemon = config.client;
  if (options.user.empty() && options.tls.cert.empty()) {
    throw std::invalid_argument{
        "--config needs --user: logging in as the file's user would end the daemon's session. "
        "Give another, such as reader; or name the daemon's if it is not running"};
  }
  if (!says_whom_to_trust(options.tls) && !daemon.tls.ca.empty()) {
    options.tls.ca = daemon.tls.ca;
    if (uses_discovery) contrail::refuse_to_trust_any_listed_host(options);
  }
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

std::shared_ptr<discovery::Source> contrail_discovery(const Connection& connection, const Tls& like_servers,
                                                      const std::string& service) {
  discovery::ContrailOptions options = connection.discovery.empty()
                                           ? connection.config->discovery
                                           : discovery::ContrailOptions{connection.discovery};
  // The service keeps one record for each id, and the daemon's is not ours to overwrite.
  options.client_type = program_name();
  options.timeout = connection.discovery_timeout;
  for (const std::filesystem::path& path : discovery::drop_unreadable_defaults(options.tls))
    log(LogLevel::info, "not using Contrail's default " + path.string() + ", which cannot be read");
  if (options.tls.cert.empty())
    std::tie(options.tls.cert, options.tls.key) = std::tie(like_servers.cert, like_servers.key);
  if (!connection.discovery_ca.empty()) options.tls.ca = connection.discovery_ca;
  if (options.tls.ca.empty())
    options.tls = {like_servers.ca, like_servers.pins, like_servers.insecure, options.tls.cert,
                   options.tls.key};
  options.tls.any_server_name = connection.client.tls.any_server_name;
  return discovery::contrail_source(options, service);
}

/// Null without --config, or if its discovery service says that the cluster has no API.
std::shared_ptr<discovery::Source> discovery_of_the_api(const Connection& connection,
                                                        const ClientOptions& client) {
  if (!connection.config || connection.is_mode_given) return nullptr;
  const bool has_the_servers = client.servers.empty() && connection.zookeeper.empty();
  if (!has_the_servers && !connection.config->names_a_discovery_server) return nullptr;
  const auto listing_of = [&](const std::string& service) {
    return discovery::first_listing(*contrail_discovery(connection, client.tls, service),
                                    connection.discovery_timeout);
  };
  // One process registers both, so a service that lists neither belongs to a cluster that is still starting.
  const bool is_starting = has_the_servers && listing_of(connection.service).servers.empty();
  const auto has_no_api = [&] {
    const discovery::FirstListing listing = listing_of(api_service);
    return listing.servers.empty() && listing.problem == discovery::none_is_listed(api_service);
  };
  if (is_starting || !has_no_api()) return contrail_discovery(connection, client.tls, api_service);
  log(LogLevel::info, "discovery gives no ApiServer, so Contrail's API is not asked");
  return nullptr;
}

/// Null if there is none.
std::shared_ptr<SourceOfTruth> source_of_truth(const Connection& connection, const ClientOptions& client) {
  ContrailApiOptions options = connection.api;
  if (options.urls.empty()) options.discovery = discovery_of_the_api(connection, client);
  if (options.urls.empty() && !options.discovery) {
    const bool has_options =
        !options.user.empty() || !options.token_file.empty() || says_whom_to_trust(options.tls);
    if (has_options) throw std::invalid_argument{"the options of Contrail's API need --contrail-api"};
    return nullptr;
  }
  if (client.end_of_rib == EndOfRib::none)
    throw std::invalid_argument{"--contrail-api is not asked with --end-of-rib none"};
  if (!options.user.empty()) {
    if (options.password_file.empty())
      options.password = password_in("IFMAP_API_PASSWORD", "--contrail-api-");
  } else if (options.token_file.empty()) {
    options.keystone = KeystoneLogin::from_environment();
  }
  // What loosens the trust in the servers does not carry over: the API's login is an administrator's.
  const Tls& like_servers = client.tls;
  if (!says_whom_to_trust(options.tls) && !options.discovery)
    options.tls = {like_servers.ca, like_servers.pins};
  std::tie(options.tls.cert, options.tls.key) = std::tie(like_servers.cert, like_servers.key);
  return contrail_api(options);
}

}  // namespace

void Connection::read_config(const std::filesystem::path& file) {
  const ClientOptions& given = config.emplace(read_contrail_config(file).value()).client;
  client.quiet_period = given.quiet_period;
  client.refill_period = given.refill_period;
  client.setup_timeout = given.setup_timeout;
}

zookeeper::Options Connection::zookeeper_options() const {
  zookeeper::Options options{zookeeper};
  if (!digest_file.empty()) take_secret_from(digest_file, options.digest, options.digest_file);
  return options;
}

ClientOptions Connection::client_options() const {
  if (!names_a_server() && !config)
    throw std::invalid_argument{"no server is given: use --server https://HOST:PORT"};
  ClientOptions options = client;
  options.root = parse_node(root);
  if (!names_a_server()) options.servers = config->client.servers;
  if (config) complete_from(*config, options.servers.empty(), options);
  if (!options.user.empty()) read_password(*this, options);
  if (!zookeeper.empty()) {
    options.discovery = zookeeper::source(zookeeper_options(), service);
  } else if (options.servers.empty()) {
    if (!says_whom_to_trust(options.tls)) contrail::refuse_to_trust_any_listed_host(options);
    options.discovery = contrail_discovery(*this, options.tls, service);
  }
  if (follows_the_graph) options.source_of_truth = source_of_truth(*this, options);
  options.on_log = log;
  return options;
}

ClientOptions Connection::options_with_servers() const {
  ClientOptions options = client_options();
  if (options.servers.empty())
    throw std::invalid_argument{"the file has no server_url: use --server https://HOST:PORT"};
  return options;
}

void Connection::with_each_server(const std::function<void(Session&, const std::string&)>& work) const {
  const ClientOptions options = options_with_servers();
  // A bad URL must be found before any server is changed.
  for (const std::string& server : options.servers) http::parse_https_url(server);
  std::optional<Error> failure;
  for (const std::string& server : options.servers) {
    try {
      Session session = Session::open(session_options(options, server)).value();
      work(session, server);
      std::ignore = session.end();  // The work is done, whatever becomes of this.
    } catch (const Exception& error) {
      if (failure) log(LogLevel::error, failure->message);
      failure = Error{error.cause(), server + ": " + error.what()};
      if (error.cause() == Cause::timed_out)
        failure->message += "; if it is only slow, raise --probe-timeout";
    }
  }
  if (failure) throw Exception{*failure};
}

Result<> refuse_if_embedded(Session& session) {
  const Result<> renewal = session.renew();
  if (!renewal && renewal.error().cause != Cause::refused) return renewal.error();
  if (!contrail::is_from_embedded_server(renewal)) return {};
  return contrail::embedded_takes_no_publish();
}

}  // namespace ifmap_v1::cli
