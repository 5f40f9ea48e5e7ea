#include "ifmap/program/connection_options.hpp"

#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {
namespace {

/// Said before parsing, because the parser's own message would repeat the secret.
void refuse_password(std::span<const char* const> arguments) {
  for (const std::string_view argument : arguments) {
    const std::string_view flag = argument.substr(0, argument.find('='));
    if (flag == "--password") {
      throw std::invalid_argument{
          "a password on the command line shows in ps; set IFMAP_PASSWORD or give --password-file"};
    }
    if (flag == "--contrail-api-password" || flag == "--contrail-api-token")
      throw std::invalid_argument{"a secret on the command line shows in ps; give " + std::string{flag} +
                                  "-file"};
  }
}

void add_contrail_api(App& app, Connection& connection) {
  ContrailApiOptions& api = connection.api;
  app.option_defaults()->group("Contrail's API");
  Option* url = app.add_option("--contrail-api", api.urls,
                               "Delete at an audit only what this API says is gone, such as "
                               "http://cfg1:8082; repeatable. By default it logs in by the OS_* variables")
                    ->type_name("URL")
                    ->allow_extra_args(false);
  Option* user = add_text(app, "--contrail-api-user", "NAME", api.user,
                          "Log in with Basic instead. Its password is in IFMAP_API_PASSWORD")
                     ->needs(url);
  add_file(app, "--contrail-api-password-file", api.password_file, "Read that password from here instead")
      ->needs(user);
  add_file(app, "--contrail-api-token-file", api.token_file, "Log in with the token in this file instead")
      ->needs(url)
      ->excludes(user);
  add_file(app, "--contrail-api-ca", api.tls.ca, "Its authorities, if not those of the servers")->needs(url);
  add_seconds(app, "--contrail-api-timeout", api.timeout, "For each of its answers (10)")->needs(url);
}

}  // namespace

void add_root(App& app, std::string& root) {
  app.add_option("--root", root, "Where the graph starts (config-root:root)")->type_name("TYPE:NAME");
}

void add_logging(App& app) {
  add_choice(app, "--log-level", least_logged(),
             {{"debug", LogLevel::debug},
              {"info", LogLevel::info},
              {"warning", LogLevel::warning},
              {"error", LogLevel::error}},
             "What to say on standard error (info)");
  app.add_flag("--log-time", logs_time(), "Begin each of those lines with the time, in UTC");
}

void add_limits(App& app, Limits& limits) {
  app.option_defaults()->group("Limits");
  add_size(app, "--max-item-size", limits.max_item_size, "Of one resultItem (64M)");
  add_count<std::uint32_t>(app, "--max-nesting-depth", limits.max_nesting_depth,
                           "Of the elements in a value (200)");
  add_count<std::uint32_t>(app, "--max-bag-values", limits.max_bag_values, "Of one multiValue item (10000)");
  add_size(app, "--max-header-size", limits.max_header_size, "Of a reply's HTTP headers (64K)");
  add_size(app, "--max-reply-size", limits.max_reply_size, "Of one reply (8G)");
  add_size(app, "--max-stage-memory", limits.max_stage_memory,
           "Of what a session has sent that is not committed (2G)");
}

void add_login(App& app, Connection& connection) {
  ClientOptions& client = connection.client;
  app.option_defaults()->group("Connection");
  // CLI11 applies options in the order in which they are defined, so the others override this one.
  add_parsed(app, "--config", "FILE", "Take defaults from a contrail-control.conf, but not its login",
             [&connection](const std::string& file) { connection.read_config(file); });
  app.add_option("--user", client.user, "Its password is in IFMAP_PASSWORD. Give each client its own")
      ->type_name("NAME");
  add_file(app, "--password-file", connection.password_file, "Read the password from here instead")
      ->needs("--user");
  add_trust(app, client.tls);
  add_text(app, "--server-name", "NAME", client.tls.server_name,
           "What the certificate must name, if not the URL's host");
  app.add_flag("--any-server-name", client.tls.any_server_name, "Verify only the chain, as Contrail does");
  add_file(app, "--cert", client.tls.cert, "Log in with this client certificate");
  add_file(app, "--key", client.tls.key, "The certificate's key");
  add_root(app, connection.root);
  add_seconds(app, "--probe-timeout", client.probe_timeout, "Give a server up after this much silence (30)");
  add_logging(app);
}

void add_connection(App& app, Connection& connection) {
  add_login(app, connection);
  app.add_option("--server", connection.client.servers, "https://HOST:PORT; repeat it for more")
      ->type_name("URL")
      ->allow_extra_args(false);
}

void add_daemon_options(App& app, ClientOptions& client, IntrospectionFlags& introspection) {
  app.add_flag("--standby", client.standby, "Keep a second session, which takes over without a download");
  add_file(app, "--cache", client.cache, "Start from the graph in this file, and keep it current");
  app.option_defaults()->group("Introspection");
  introspection::Options& options = introspection.options;
  Option* listen = app.add_option("--introspect", options.listen, "Serve the status, metrics and a page here")
                       ->type_name("HOST:PORT");
  Option* cert =
      add_file(app, "--introspect-cert", options.cert, "Serve them over TLS, with this certificate")
          ->needs(listen);
  add_file(app, "--introspect-key", options.key, "That certificate's key")->needs(cert);
  add_file(app, "--introspect-token-file", options.read_token_file,
           "Holds the secret that all but health and metrics need")
      ->needs(listen);
  app.add_flag("--introspect-secrets", options.shows_secrets, "Show the graph's passwords and BGP keys there")
      ->needs(listen);
  add_file(app, "--release-token-file", options.release_token_file,
           "Holds the secret that `ifmap release` needs")
      ->needs(listen);
}

void add_trust(App& app, Tls& tls) {
  add_file(app, "--ca", tls.ca, "Trust these authorities, not the system's");
  app.add_option("--pin", tls.pins, "Trust exactly this certificate; repeatable")
      ->type_name("SHA256")
      ->allow_extra_args(false);
  app.add_flag("--insecure", tls.insecure, "Trust any server");
}

Option* add_zookeeper(App& app, Connection& connection) {
  app.option_defaults()->group("Discovery");
  Option* zookeeper =
      app.add_option("--zookeeper", connection.zookeeper, "Such as zk1:2181,zk2:2181/services")
          ->type_name("HOSTS/PATH");
  add_file(app, "--zookeeper-digest-file", connection.digest_file, "Holds USER:PASSWORD for ZooKeeper")
      ->needs(zookeeper);
  app.add_option("--service", connection.service, "The service's name (IfmapServer)")->type_name("NAME");
  return zookeeper;
}

void add_sync(App& app, Connection& connection) {
  add_connection(app, connection);
  ClientOptions& client = connection.client;
  add_seconds(app, "--probe-interval", client.probe_interval,
              "Ask an idle server this often if it is alive (5)");
  add_seconds(app, "--setup-timeout", client.setup_timeout,
              "The first limit for each step of logging in and subscribing (--probe-timeout)");
  add_zookeeper(app, connection)->excludes("--server");
  app.add_option("--discovery", connection.discovery,
                 "Contrail's discovery service, such as http://cfg1:5998")
      ->type_name("URL")
      ->excludes("--server", "--zookeeper");
  add_file(app, "--discovery-ca", connection.discovery_ca, "Its authorities, if not those of the servers");
  add_seconds(app, "--discovery-timeout", connection.discovery_timeout, "For each of its answers (4)");
  app.option_defaults()->group("End-of-RIB");
  add_choice(app, "--end-of-rib", client.end_of_rib,
             {{"marker", EndOfRib::marker}, {"quiet", EndOfRib::quiet}, {"none", EndOfRib::none}},
             "What confirms a graph (marker). Contrail needs quiet");
  add_seconds(app, "--quiet-period", client.quiet_period, "Wait this long for missing items (45)");
  add_seconds(app, "--refill-period", client.refill_period, "And this long once some have come back (300)");
  add_parsed(app, "--max-delete-percent", "N", "Hold a commit that deletes more (25); 100 turns holds off",
             [&client](const std::string& text) {
               client.max_delete_percent = parse_number("--max-delete-percent", text, 0.0, 100.0, "0 to 100");
             });
  add_seconds(app, "--hold-time", client.hold_time, "Believe a marked server's mass delete after this (900)");
  add_seconds(app, "--delete-window", client.delete_window,
              "Add up the deletes of this long for the hold (0, which is off)", 0);
  add_contrail_api(app, connection);
  add_limits(app, client.limits);
}

bool parse(App& app, std::span<const char* const> arguments) {
  refuse_password(arguments);
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
    return true;
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return false;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument{std::string{error.what()} + " (see --help)"};
  }
}

}  // namespace ifmap_v1::cli
