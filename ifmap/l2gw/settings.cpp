#include "ifmap/l2gw/settings.hpp"

#include "ifmap/program/connection_options.hpp"

namespace ifmap_v1::l2gw {

void define_options(CLI::App& app, Settings& settings) {
  app.name("l2gw-agent")
      ->description("Keep an OVSDB hardware VTEP equal to a physical router in an IF-MAP graph");
  app.set_version_flag("--version", "l2gw-agent " IFMAP_VERSION);
  app.get_formatter()->column_width(36);
  app.footer(
      "The service l2gw-agent@NAME runs it with the options in /etc/ifmap/l2gw-agent-NAME.conf.\n\n"
      "Example:\n  l2gw-agent --server https://cfg1:8443 --user agent1 --ca ca.pem --router "
      "default-global-system-config:tor1 \\\n"
      "      --vtep tcp:192.0.2.9:6640 --election zk1:2181/l2gw");
  cli::add_text(app, "--router", "NAME", settings.router, "The physical-router's whole name in the graph")
      ->required();
  cli::add_text(app, "--vtep", "ADDRESS", settings.vtep.address,
                "The device: unix:PATH, tcp:HOST:PORT or ssl:HOST:PORT; or ptcp:PORT:ADDRESS or "
                "pssl:PORT:ADDRESS if it dials in")
      ->required();
  cli::add_seconds(app, "--vtep-timeout", settings.vtep.timeout,
                   "How long to wait for each answer of the device (10)");
  cli::add_file(app, "--vtep-ca", settings.vtep.ca, "The device's authority, or its own certificate");
  cli::add_file(app, "--vtep-cert", settings.vtep.cert, "The certificate to present to the device");
  cli::add_file(app, "--vtep-key", settings.vtep.key, "The key of --vtep-cert");
  cli::add_text(app, "--election", "HOSTS/PATH", settings.election.address,
                "Write only while elected, through this ZooKeeper");
  cli::add_seconds(app, "--election-timeout", settings.election.session_timeout,
                   "How long ZooKeeper waits for a dead leader (10)");
  cli::add_seconds(app, "--resign-after", settings.resign_after,
                   "Give up the lead after this long without the graph or the device (60)");
  cli::add_file(app, "--election-digest-file", settings.election.digest_file,
                "Log in to that ZooKeeper with the USER:PASSWORD in this file");
  cli::add_daemon_options(app, settings.connection.client, settings.introspection);
  cli::add_sync(app, settings.connection);
}

std::optional<Settings> parse_settings(std::span<const char* const> arguments) {
  CLI::App app;
  Settings settings;
  define_options(app, settings);
  if (!cli::parse(app, arguments)) return std::nullopt;
  return settings;
}

}  // namespace ifmap_v1::l2gw
