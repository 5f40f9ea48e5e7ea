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

Option* add_pins(App& app, const std::string& name, Tls& tls, const std::string& help) {
  return app.add_option(name, tls.pins, help)->type_name("SHA256")->allow_extra_args(false);
}

void add_contrail_api(App& app, Connection& connection) {
  ContrailApiOptions& api = connection.api;
  app.option_defaults()->group("Contrail's API");
  app.add_option("--contrail-api", api.urls,
                 "Check the servers against this API, such as http://cfg1:8082; repeatable (with --config, "
                 "by discovery)")
      ->type_name("URL")
      ->allow_extra_args(false);
  Option* user = add_text(app, "--contrail-api-user", "NAME", api.user,
                          "Log in with Basic and IFMAP_API_PASSWORD, and not with Keystone's OS_* variables");
  add_file(app, "--contrail-api-password-file", api.password_file, "Read the API's password from this file")
      ->needs(user);
  add_file(app, "--contrail-api-token-file", api.token_file, "Log in to the API with the token in this file")
      ->excludes(user);
  add_file(app, "--contrail-api-ca", api.tls.ca,
           "Trust these authorities for the API (the servers' --ca or --pin)");
  add_pins(app, "--contrail-api-pin", api.tls,
           "Trust only the API's certificate with this fingerprint; repeatable");
  app.add_flag("--contrail-api-insecure", api.tls.insecure,
               "Log in to the API under any certificate, and with Keystone's token even over HTTP");
  add_seconds(app, "--contrail-api-timeout", api.timeout, "How long to wait for each answer of the API (10)");
}

}  // namespace

void add_root(App& app, std::string& root) {
  app.add_option("--root", root, "The node where the graph starts (config-root:root)")
      ->type_name("TYPE:NAME");
}

void add_logging(App& app) {
  add_choice(app, "--log-level", least_logged(),
             {{"debug", LogLevel::debug},
              {"info", LogLevel::info},
              {"warning", LogLevel::warning},
              {"error", LogLevel::error}},
             "The least severe messages to write to standard error (info)")
      ->group("Logging");
  app.add_flag("--log-time", logs_time(), "Begin each message with the time, in UTC")->group("Logging");
}

void add_limits(App& app, Limits& limits) {
  app.option_defaults()->group("Limits");
  add_size(app, "--max-item-size", limits.max_item_size, "The largest resultItem to accept (64M)");
  add_count<std::uint32_t>(app, "--max-nesting-depth", limits.max_nesting_depth,
                           "How deeply the elements of a value may nest (200)");
  add_count<std::uint32_t>(app, "--max-bag-values", limits.max_bag_values,
                           "The most values of one multiValue item (10000)");
  add_size(app, "--max-header-size", limits.max_header_size, "The largest HTTP header of a reply (64K)");
  add_size(app, "--max-reply-size", limits.max_reply_size, "The largest reply (8G)");
  add_size(app, "--max-stage-memory", limits.max_stage_memory,
           "The most memory for what one session has sent and is not committed (2G)");
}

void add_login(App& app, Connection& connection) {
  ClientOptions& client = connection.client;
  app.option_defaults()->group("Connection");
  // CLI11 applies options in the order in which they are defined, so the others override this one.
  add_parsed(app, "--config", "FILE",
             "Take defaults from a contrail-control.conf; its login only if --user names that",
             [&connection](const std::string& file) { connection.read_config(file); });
  app.add_option("--user", client.user,
                 "Log in as this user, with IFMAP_PASSWORD. Give each client a user of its own")
      ->type_name("NAME");
  add_file(app, "--password-file", connection.password_file,
           "Read the password from the first line of this file")
      ->needs("--user");
  add_trust(app, client.tls);
  add_text(app, "--server-name", "NAME", client.tls.server_name,
           "The name that a server's certificate must have (the host in its URL)");
  app.add_flag("--any-server-name", client.tls.any_server_name,
               "Take any certificate that --ca verifies for a server's, as Contrail does");
  app.add_flag("--old-tls", client.tls.old_tls,
               "Also speak TLS 1.0 and 1.1 to the servers, with the weak keys of their time");
  add_file(app, "--cert", client.tls.cert, "Log in with this client certificate, in PEM");
  add_file(app, "--key", client.tls.key,
           "The client certificate's unencrypted key (in the certificate's file)");
  add_root(app, connection.root);
  add_seconds(app, "--probe-timeout", client.probe_timeout, "Give a server up after this much silence (30)");
  add_logging(app);
}

void add_connection(App& app, Connection& connection) {
  add_login(app, connection);
  app.add_option("--server", connection.client.servers,
                 "A server, as https://HOST:PORT; repeatable, and tried in the order given")
      ->type_name("URL")
      ->allow_extra_args(false);
}

void add_daemon_options(App& app, ClientOptions& client, IntrospectionFlags& introspection) {
  app.option_defaults()->group("Failover");
  app.add_flag("--standby", client.standby, "Keep a second session, which takes over without a download");
  add_file(app, "--cache", client.cache, "Start from the graph in this file, and keep it current");
  app.option_defaults()->group("Introspection");
  introspection::Options& options = introspection.options;
  Option* listen =
      app.add_option("--introspect", options.listen,
                     "Serve the status, the metrics and the page at this address, beside the socket")
          ->type_name("HOST:PORT");
  Option* cert =
      add_file(app, "--introspect-cert", options.cert, "Serve introspection over TLS, with this certificate")
          ->needs(listen);
  add_file(app, "--introspect-key", options.key, "The key of --introspect-cert (in the certificate's file)")
      ->needs(cert);
  add_file(app, "--introspect-token-file", options.read_token_file,
           "Require the token in this file for everything but health and metrics")
      ->needs(listen);
  app.add_flag("--introspect-secrets", options.shows_secrets,
               "Show the passwords and BGP keys in the graph, which are masked otherwise");
  add_file(app, "--release-token-file", options.release_token_file,
           "Accept `ifmap release` at that address from whoever has the token in this file")
      ->needs(listen);
}

void add_trust(App& app, Tls& tls) {
  add_file(app, "--ca", tls.ca, "Trust the authorities in this PEM file (the system's)");
  add_pins(app, "--pin", tls, "Trust only the certificate with this fingerprint; repeatable");
  app.add_flag("--insecure", tls.insecure, "Trust any certificate");
}

Option* add_zookeeper(App& app, Connection& connection) {
  app.option_defaults()->group("Discovery");
  Option* zookeeper = app.add_option("--zookeeper", connection.zookeeper,
                                     "Where ZooKeeper lists the servers, such as zk1:2181,zk2:2181/services")
                          ->type_name("HOSTS/PATH");
  add_file(app, "--zookeeper-digest-file", connection.digest_file,
           "Log in to ZooKeeper with the USER:PASSWORD in this file")
      ->needs(zookeeper);
  app.add_option("--service", connection.service, "The name under which the servers are listed (IfmapServer)")
      ->type_name("NAME");
  return zookeeper;
}

void add_sync(App& app, Connection& connection) {
  add_connection(app, connection);
  connection.follows_the_graph = true;
  ClientOptions& client = connection.client;
  add_seconds(app, "--probe-interval", client.probe_interval,
              "Ask an idle server this often if it is alive (5)");
  add_seconds(app, "--setup-timeout", client.setup_timeout,
              "The time for each step of logging in, which grows at each try (--probe-timeout)");
  add_zookeeper(app, connection)->excludes("--server");
  app.add_option("--discovery", connection.discovery,
                 "Ask Contrail's discovery service for the servers, such as http://cfg1:5998")
      ->type_name("URL")
      ->excludes("--server", "--zookeeper");
  add_file(app, "--discovery-ca", connection.discovery_ca,
           "Trust these authorities for --discovery (as for the servers)");
  add_seconds(app, "--discovery-timeout", connection.discovery_timeout,
              "How long to wait for each answer of --discovery (4)");
  app.option_defaults()->group("End-of-RIB");
  add_choice(app, "--end-of-rib", client.end_of_rib,
             {{"marker", EndOfRib::marker}, {"quiet", EndOfRib::quiet}, {"none", EndOfRib::none}},
             "What confirms that a server is complete, without --contrail-api (marker)")
      ->each([&connection](const std::string& /*mode*/) { connection.is_mode_given = true; });
  add_seconds(app, "--quiet-period", client.quiet_period,
              "How late a server may be before it is stale, and quiet mode's wait for what it lacks (45)");
  add_seconds(app, "--refill-period", client.refill_period,
              "How long to wait for more of them, once some have come back (300)");
  add_parsed(app, "--max-delete-percent", "N",
             "Hold deletes of more of the graph than this; 100 turns holds off (25)",
             [&client](const std::string& text) {
               client.max_delete_percent = parse_number("--max-delete-percent", text, 0.0, 100.0, "0 to 100");
             });
  add_seconds(
      app, "--hold-time", client.hold_time,
      "Believe a mass delete without proof, once a server with the marker has insisted for this long (never)",
      0);
  add_seconds(app, "--delete-window", client.delete_window,
              "Count the net loss of the last SECONDS towards a hold; 0 turns that off (600)", 0);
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
