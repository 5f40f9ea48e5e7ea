#include "ifmap/cli/arguments.hpp"

#include <charconv>
#include <cmath>
#include <map>
#include <memory>

#include <CLI/CLI.hpp>

#include "ifmap/cli/mock_commands.hpp"

namespace ifmap::cli {
namespace {

using CLI::App;
using CLI::Option;
using std::chrono::milliseconds;

Option* add_parsed(App& app, const std::string& name, const std::string& kind, const std::string& help,
                   const std::function<void(const std::string&)>& store) {
  return app.add_option_function<std::string>(name, store, help)->type_name(kind);
}

template <class Number>
Number parse_number(const std::string& option, std::string_view text, Number least, Number most,
                    std::string_view expected) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && stop == text.end() && value >= least && value <= most) return value;
  throw std::invalid_argument{option + ": expected " + std::string{expected} + ", not '" + std::string{text} +
                              "'"};
}

/// CLI11 would read "-1" as a huge unsigned number, and "010" as octal.
template <class Number, class Target>
Option* add_count(App& app, const std::string& name, Target& target, const std::string& help,
                  Number least = 0) {
  return add_parsed(app, name, "N", help, [&target, name, least](const std::string& text) {
    constexpr Number most = std::numeric_limits<Number>::max();
    target = parse_number(name, text, least, most,
                          "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  });
}

template <class Target>
Option* add_seconds(App& app, const std::string& name, Target& target, const std::string& help) {
  return add_parsed(app, name, "SECONDS", help, [&target, name](const std::string& text) {
    target =
        milliseconds{std::llround(1000 * parse_number(name, text, 0.001, 3e8, "seconds, such as 30 or 0.5"))};
  });
}

template <class Enum>
Option* add_choice(App& app, const std::string& name, Enum& target,
                   std::vector<std::pair<std::string, Enum>> choices, const std::string& help) {
  std::string listed;
  for (const auto& [word, value] : choices) listed += (listed.empty() ? "" : "|") + word;
  return add_parsed(app, name, listed, help,
                    [&target, name, listed, choices = std::move(choices)](const std::string& text) {
                      const auto choice =
                          std::ranges::find(choices, text, &std::pair<std::string, Enum>::first);
                      if (choice == choices.end())
                        throw std::invalid_argument{name + ": expected " + listed + ", not '" + text + "'"};
                      target = choice->second;
                    });
}

Option* add_file(App& app, const std::string& name, std::filesystem::path& target, const std::string& help) {
  return add_parsed(app, name, "FILE", help, [&target](const std::string& text) { target = text; });
}

Option* add_files(App& app, std::vector<std::filesystem::path>& target, const std::string& help) {
  const auto store = [&target](const std::vector<std::string>& names) {
    target.assign(names.begin(), names.end());
  };
  return app.add_option_function<std::vector<std::string>>("FILE", store, help)->type_name("");
}

void add_root(App& app, std::string& root) {
  app.add_option("--root", root, "Where the graph starts (config-root:root)")->type_name("TYPE:NAME");
}

void add_marker(App& app, Marker& marker) {
  app.add_option("--database", marker.database, "The marker's database")->type_name("NAME");
  add_count<std::uint64_t>(app, "--generation", marker.generation, "The marker's generation");
}

void add_login(App& app, Connection& connection) {
  ClientOptions& client = connection.client;
  app.option_defaults()->group("Connection");
  app.add_option("--user", client.user, "Its password is in IFMAP_PASSWORD. Give each client its own")
      ->type_name("NAME");
  add_file(app, "--password-file", connection.password_file, "Read the password from here instead")
      ->needs("--user");
  add_file(app, "--ca", client.tls.ca, "Trust these authorities, not the system's");
  app.add_option("--pin", client.tls.pins, "Trust exactly this certificate; repeatable")
      ->type_name("SHA256")
      ->allow_extra_args(false);
  app.add_flag("--insecure", client.tls.insecure, "Trust any server");
  add_file(app, "--cert", client.tls.cert, "Log in with this client certificate");
  add_file(app, "--key", client.tls.key, "The certificate's key");
  add_root(app, connection.root);
  add_seconds(app, "--probe-timeout", client.probe_timeout, "Give a server up after this much silence (30)");
  add_choice(app, "--log-level", connection.log_level,
             {{"debug", LogLevel::debug},
              {"info", LogLevel::info},
              {"warning", LogLevel::warning},
              {"error", LogLevel::error}},
             "What to say on standard error (info)");
}

void add_connection(App& app, Connection& connection) {
  add_login(app, connection);
  app.add_option("--server", connection.client.servers, "https://HOST:PORT; repeat it for more")
      ->type_name("URL")
      ->allow_extra_args(false);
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
  add_zookeeper(app, connection)->excludes("--server");
  app.add_option("--discovery", connection.discovery,
                 "Contrail's discovery service, such as http://cfg1:5998")
      ->type_name("URL")
      ->excludes("--server", "--zookeeper");
  add_file(app, "--discovery-ca", connection.discovery_ca, "Its authorities, if not those of the servers")
      ->needs("--discovery");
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
}

void define(App& app, Dump& dump) {
  app.footer(
      "Examples:\n  ifmap dump --server https://cfg1:8443 --user reader --ca ca.pem --format count\n"
      "  ifmap dump saved-poll.xml later-poll.xml");
  add_files(app, dump.files, "XML dumps or saved poll results, applied in order");
  add_choice(app, "--format", dump.format,
             {{"json", Dump::Format::json}, {"xml", Dump::Format::xml}, {"count", Dump::Format::count}},
             "Only xml is lossless (json)");
  app.add_flag("--require-complete", dump.fetch.require_complete, "Wait for a confirmed graph, or fail");
  add_seconds(app, "--timeout", dump.fetch.timeout, "Give up after this long (600 with --require-complete)");
  add_sync(app, dump.connection);
}

void define(App& app, Watch& watch) {
  app.footer(
      "Example:\n  ifmap watch --server https://cfg1:8443 --server https://cfg2:8443 --user me --ca ca.pem");
  add_file(app, "--cache", watch.connection.client.cache,
           "Start from the graph in this file, and keep it current");
  add_sync(app, watch.connection);
}

void define(App& app, Mark& mark) {
  app.footer(
      "Example:\n  ifmap mark --server https://cfg1:8443 --user publisher --ca ca.pem --database prod "
      "--generation 7");
  add_marker(app, mark.marker);
  app.add_flag("--withdraw", mark.withdraw, "Remove the marker")->excludes("--database", "--generation");
  add_connection(app, mark.connection);
}

void define(App& app, Load& load) {
  app.footer(
      "Never use it on a server that Contrail feeds: it would stop Contrail's refill.\n\n"
      "Example:\n  ifmap load backup.xml --server https://cfg1:8443 --user publisher --ca ca.pem");
  add_file(app, "FILE", load.file, "An XML dump")->type_name("")->required();
  app.add_flag("--force", load.force,
               "Load beside other publishers' data, and mark a file that has no marker");
  add_marker(app, load.marker);
  add_connection(app, load.connection);
}

void define(App& app, Register& command) {
  app.footer(
      "Example:\n  ifmap register https://cfg1:8443 --zookeeper zk1:2181/services --user registrar --ca "
      "ca.pem");
  app.add_option("URL", command.url, "The server, as clients should reach it")->type_name("")->required();
  app.add_option("--id", command.id, "The name of its entry (HOST:PORT)")->type_name("NAME");
  add_login(app, command.connection);
  add_seconds(app, "--probe-interval", command.connection.client.probe_interval,
              "Ask for the marker this often (1)");
  add_zookeeper(app, command.connection)->required();
}

void define(App& app, Mock& mock) {
  app.footer(std::string{"When it is ready it prints the --server and --pin options that reach it.\n\n"} +
             mock_commands_help);
  Option* files = add_files(app, mock.files, "XML dumps or saved poll results to serve");
  add_count<std::uint32_t>(app, "--generate", mock.generate, "Serve this many Contrail-shaped items")
      ->excludes(files);
  add_count<std::uint64_t>(app, "--seed", mock.seed, "For --generate (1)");
  add_count<std::uint16_t>(app, "--port", mock.server.port, "0 lets the kernel pick (0)");
  app.add_option("--address", mock.server.address, "A loopback address (127.0.0.1)")->type_name("ADDRESS");
  add_choice(app, "--dialect", mock.server.dialect,
             {{"stock", mock::Dialect::stock},
              {"juniper", mock::Dialect::juniper},
              {"embedded", mock::Dialect::embedded}},
             "Whose quirks to have (stock)");
  app.add_flag("--chunked", mock.server.chunked_replies, "Send chunked replies");
  add_root(app, mock.root);
  add_marker(app, mock.marker);
  app.add_flag("--no-marker", mock.no_marker, "Set no marker, like Contrail")
      ->excludes("--database", "--generation");
  add_file(app, "--users", mock.users_file, "Lines of USER:PASSWORD. Without it any login is accepted");
  add_file(app, "--client-ca", mock.client_ca, "Require client certificates from this authority");
  add_file(app, "--save-cert", mock.save_certificate, "Write the server's certificate here, for --ca");
}

void define(App& app, Demo& demo) {
  add_count<std::uint32_t>(app, "--items", demo.items, "The size of the graph (10000)", 100);
}

template <class Command>
void add_command(App& app, std::function<Exit()>& chosen, const std::string& name,
                 const std::string& summary) {
  const auto command = std::make_shared<Command>();
  App& subcommand = *app.add_subcommand(name, summary);
  define(subcommand, *command);
  subcommand.callback([&chosen, command] { chosen = [command] { return run(*command); }; });
}

/// Said before parsing, because the parser's own message would repeat the secret.
void refuse_password(std::span<const char* const> arguments) {
  for (const std::string_view argument : arguments) {
    if (argument != "--password" && !argument.starts_with("--password=")) continue;
    throw std::invalid_argument{
        "a password on the command line shows in ps; set IFMAP_PASSWORD or give --password-file"};
  }
}

}  // namespace

std::function<Exit()> parse_arguments(std::span<const char* const> arguments) {
  refuse_password(arguments);
  App app{"Mirrors an IF-MAP configuration graph, and fails over without false deletes.", "ifmap"};
  app.set_version_flag("--version", "ifmap " IFMAP_VERSION);
  app.footer("Exit status: 0 done, 2 bad usage or input, 3 no usable server or not confirmed in time.");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(36);

  std::function<Exit()> chosen;
  add_command<Dump>(app, chosen, "dump", "Print the graph of a server, or of saved poll results");
  add_command<Watch>(app, chosen, "watch", "Stay connected, and print one JSON event a line");
  add_command<Mark>(app, chosen, "mark", "Set or withdraw the end-of-RIB marker");
  add_command<Load>(app, chosen, "load", "Replace this user's data on a server with an XML dump");
  add_command<Register>(app, chosen, "register", "Keep a server listed in ZooKeeper while it has the marker");
  add_command<Mock>(app, chosen, "mock", "Run a mock server on loopback, with faults on demand");
  add_command<Demo>(app, chosen, "demo", "Show a failover between two mock servers");

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return [] { return Exit::done; };
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument{std::string{error.what()} + " (see --help)"};
  }
  if (!chosen) throw std::invalid_argument{"no command is given; `ifmap --help` lists them"};
  return chosen;
}

}  // namespace ifmap::cli
