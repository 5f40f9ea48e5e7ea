#include "ifmap/cli/arguments.hpp"

#include <memory>

#include "base/escape.hpp"
#include "ifmap/cli/mock_commands.hpp"
#include "ifmap/program/connection_options.hpp"

namespace ifmap_v1::cli {
namespace {

Option* add_files(App& app, std::vector<std::filesystem::path>& target, const std::string& help) {
  const auto store = [&target](const std::vector<std::string>& names) {
    target.assign(names.begin(), names.end());
  };
  return app.add_option_function<std::vector<std::string>>("FILE", store, help)->type_name("");
}

void add_marker(App& app, Marker& marker) {
  app.add_option("--database", marker.database, "The name of the database, for the marker")
      ->type_name("NAME");
  add_count<std::uint64_t>(app, "--generation", marker.generation,
                           "The generation of that database, for the marker");
}

void add_secrets(App& app, Secrets& secrets) {
  app.add_flag_callback(
      "--show-secrets", [&secrets] { secrets = Secrets::shown; },
      "Print the passwords and BGP keys in the graph, which are masked otherwise");
}

void add_selector(App& app, Selector& selector) {
  app.option_defaults()->group("Filters");
  app.add_option("--type", selector.types, "Only nodes or links of this type; repeatable")
      ->type_name("TYPE")
      ->allow_extra_args(false)
      ->delimiter(',');
  add_text(app, "--name", "PATTERN", selector.name, "Only nodes whose whole name fits, such as '*:demo:*'");
  add_text(app, "--around", "NODE", selector.around, "Only what is near this TYPE:NAME, name or UUID");
  add_count<std::uint32_t>(app, "--depth", selector.depth, "How many links from --around a node may be (1)")
      ->needs("--around");
  add_text(app, "--share", "ROUTER", selector.share,
           "Only what Contrail sends to this vRouter, by name or UUID")
      ->excludes("--around");
}

void add_fetch(App& app, Sources& sources) {
  add_file(app, "-o,--output", sources.output,
           "Write to this file, unless a server is not proved complete (standard output)");
  app.add_flag("--require-complete", sources.fetch.require_complete,
               "Wait for proof that the graph is complete");
  add_seconds(app, "--timeout", sources.fetch.timeout,
              "Give up after this long (600 with --require-complete)");
  add_selector(app, sources.selector);
  add_sync(app, sources.connection);
}

void add_remote(App& app, introspection::Remote& remote) {
  add_text(app, "URL", "", remote.url,
           "The client's introspection address or socket (the one daemon that runs here)");
  add_seconds(app, "--timeout", remote.timeout, "Give up after this much silence (30)");
  add_trust(app, remote.tls);
  add_logging(app);
}

void define(App& app, Dump& dump) {
  app.footer(R"(Exit status: 3 without proof that the server's graph is complete. It is still printed.

Examples:
  ifmap dump --server https://cfg1:8443 --user reader --ca ca.pem --format count
  ifmap dump --config contrail-control.conf --user reader --format tree --around VM_UUID --depth 2
  ifmap dump --server https://cfg1:8443 --user reader --require-complete -o backup.xml
  ifmap dump backup.xml --share default-global-system-config:compute-1 --vm VM_UUID --why NETWORK_UUID
  zcat backup.xml.gz | ifmap dump - --format text --type virtual-network --name '*:demo:*')");
  add_files(app, dump.files, "Dumps, or saved poll results applied in order; - is standard input");
  add_choice(app, "--format", dump.format,
             {{"json", Format::json},
              {"ndjson", Format::ndjson},
              {"xml", Format::xml},
              {"text", Format::text},
              {"tree", Format::tree},
              {"dot", Format::dot},
              {"count", Format::count},
              {"digest", Format::digest}},
             "What to print. Only xml can be published again (by the extension of -o, or json)");
  add_fetch(app, dump.sources);
  app.option_defaults()->group("Filters");
  app.add_option("--vm", dump.machines, "A virtual machine that the vRouter's agent reports; repeatable")
      ->type_name("VM")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->needs("--share");
  add_text(app, "--why", "NODE", dump.why,
           "Print only the path by which this node is in the share, or exit 1")
      ->needs("--share")
      ->excludes("--format", "--type", "--name");
}

void define(App& app, Diff& diff) {
  app.footer(R"(Exit status: 0 equal, 1 different, 3 without proof that a server's graph is complete.

Examples:
  ifmap diff https://cfg1:8443 https://cfg2:8443 --user reader --ca ca.pem
  ifmap diff yesterday.xml today.json --format json)");
  app.add_option("A", diff.a, "A server's URL, a dump, or - for standard input")->type_name("")->required();
  app.add_option("B", diff.b, "The source to compare it with. What only B has is shown as added")
      ->type_name("")
      ->required();
  add_choice(app, "--format", diff.format, {{"text", DiffFormat::text}, {"json", DiffFormat::json}},
             "How to show it (by the extension of -o, or text)");
  add_secrets(app, diff.secrets);
  add_fetch(app, diff.sources);
  for (const char* name : {"--server", "--zookeeper", "--zookeeper-digest-file", "--service", "--discovery",
                           "--discovery-ca", "--discovery-timeout"})
    app.get_option(name)->group("");  // Hidden: A and B say where to look.
}

void define(App& app, Verify& verify) {
  app.footer(
      R"(It compares each server with Contrail's API, or else with its own digest and the other servers. A difference
counts only if it is still there 5 s later.

Exit status: 0 all are right, 1 one is wrong or they differ, 3 it cannot tell.

Examples:
  ifmap verify --config contrail-control.conf --user reader --pin SHA256
  ifmap verify --server https://cfg1:8443 --server https://cfg2:8443 --user reader --ca ca.pem)");
  add_choice(app, "--format", verify.as_json, {{"text", false}, {"json", true}}, "How to show it (text)");
  add_seconds(app, "--timeout", verify.timeout, "Give a server up after this long");
  add_sync(app, verify.connection);
}

void define(App& app, Watch& watch) {
  app.footer(
      R"(SIGHUP makes it read its certificates and secrets again. The service ifmap-watch runs it with the
options in /etc/ifmap/watch.conf.

Examples:
  ifmap watch --server https://cfg1:8443 --server https://cfg2:8443 --user me --ca ca.pem
  ifmap watch --config contrail-control.conf --user reader --format text --type bgp-router
  ifmap watch --zookeeper zk1:2181/services --user me --introspect 127.0.0.1:8083 > /dev/null)");
  add_choice(app, "--format", watch.as_text, {{"json", false}, {"ndjson", false}, {"text", true}},
             "One JSON event a line, or text for people (json)");
  add_secrets(app, watch.secrets);
  add_daemon_options(app, watch.connection.client, watch.introspection);
  add_selector(app, watch.selector);
  add_sync(app, watch.connection);
}

void define(App& app, Relay& command) {
  app.footer(
      R"(When it listens, it prints the --server and --pin that reach it. SIGHUP makes it read its certificates
and secrets again. The service ifmap-relay runs it with the options in /etc/ifmap/relay.conf.

Examples:
  ifmap relay --listen 127.0.0.1:8453 --users users \
      --server https://cfg1:8443 --user relay-1 --ca ca.pem
  ifmap relay --listen 127.0.0.1:8453 --users users \
      --config contrail-control.conf --user relay-1 --pin SHA256 --contrail-api http://cfg1:8082)");
  relay::Options& server = command.server;
  app.option_defaults()->group("Serving");
  add_text(app, "--listen", "HOST:PORT", server.listen, "Serve IF-MAP here, over TLS")->required();
  add_file(app, "--listen-cert", server.cert,
           "The certificate to present (a self-signed one, which it keeps)");
  add_file(app, "--listen-key", server.key, "The key of --listen-cert (in the certificate's file)")
      ->needs("--listen-cert");
  app.add_flag("--listen-old-tls", server.old_tls,
               "Accept TLS 1.0 and 1.1 at any address, and not only on loopback");
  add_file(app, "--users", server.users, "Accept the logins in this file of USER:PASSWORD lines");
  add_file(app, "--client-ca", server.client_ca, "Require client certificates from these authorities");
  app.add_flag("--no-login", server.no_login, "Let anyone in. Only on loopback")
      ->excludes("--users", "--client-ca");
  add_count<std::uint32_t>(app, "--max-connections", server.max_connections,
                           "The most connections of all clients together (900)", 1);
  add_count<std::uint32_t>(app, "--max-sessions", server.max_sessions,
                           "The most sessions of all clients together (400)", 1);
  add_size(app, "--max-request-size", server.max_request_size, "The largest request to accept (64K)");
  add_seconds(app, "--idle-timeout", server.idle_timeout,
              "Drop a client that has not polled, asked or read for this long (180)");
  add_daemon_options(app, command.connection.client, command.introspection);
  app.get_option("--cache")->description("Keep the graph in this file (one in the state directory)");
  app.add_flag("--serve-cache", server.serve_cache, "Serve the cache before a server has confirmed it")
      ->group("Serving");
  add_sync(app, command.connection);
}

void define(App& app, ShowStatus& status) {
  app.footer(R"(Examples:
  ifmap status
  ifmap status /run/ifmap-relay/ifmap/relay.sock --check
  ifmap status 127.0.0.1:8083 --changes --since 3600
  ifmap status --deletes | grep virtual-network)");
  Option* format =
      add_choice(app, "--format", status.as_json, {{"text", false}, {"json", true}}, "How to show it (text)");
  app.add_flag("--deletes", status.lists_deletes, "List what a commit would delete, one item a line")
      ->excludes(format);
  app.add_option("--server", status.server,
                 "List the deletes of the session with this server (the one in the status's first line)")
      ->type_name("URL")
      ->needs("--deletes");
  app.add_flag("--changes", status.lists_changes, "List the recent changes, oldest first")
      ->excludes("--deletes");
  add_seconds(app, "--since", status.period,
              "List only the changes of the last SECONDS (all that the client has kept)")
      ->needs("--changes");
  app.add_flag("--check", status.checks,
               "Print one line, and exit 3 unless it is synced and nothing is wrong")
      ->excludes("--format", "--deletes", "--changes");
  add_file(app, "--introspect-token-file", status.token_file, "Send the read token in this file");
  add_remote(app, status.remote);
}

void define(App& app, Release& release) {
  app.footer(
      "`ifmap status` prints the whole command. It is refused if what it names has changed since.\n\n"
      "Example:\n  ifmap release --server https://cfg1:8443 --deletes 600");
  app.add_option("--server", release.server, "The server whose graph to accept")->type_name("URL");
  add_count<std::size_t>(app, "--deletes", release.deletes, "How many items the status said it would delete");
  add_text(app, "--hold", "ID", release.hold, "The id that the status gave to exactly those items");
  add_file(app, "--release-token-file", release.token_file,
           "Send the release token in this file. A socket needs none");
  add_remote(app, release.remote);
}

void define(App& app, MoveClient& move) {
  app.footer(
      "The present server feeds the graph until the other has passed the gate, with no more disputes.\n\n"
      "Example:\n  ifmap move --server https://cfg2:8443");
  app.add_option("--server", move.server, "One of the client's servers")->type_name("URL");
  add_file(app, "--release-token-file", move.token_file,
           "Send the release token in this file. A socket needs none");
  add_remote(app, move.remote);
}

void define(App& app, Mark& mark) {
  app.footer(
      "It keeps what the present marker says, unless told more, and refuses a server with an empty graph.\n\n"
      "Example:\n  ifmap mark --server https://cfg1:8443 --user publisher --ca ca.pem --database prod "
      "--generation 7");
  add_marker(app, mark.marker);
  add_parsed(app, "--digest", "HEX", "The marker's digest, from the source of truth and not from a server",
             [&mark](const std::string& text) { mark.marker.digest = db::Digest::parse(text); });
  app.add_flag("--withdraw", mark.withdraw, "Remove the marker")
      ->excludes("--database", "--generation", "--digest");
  add_connection(app, mark.connection);
}

void define(App& app, Publish& command) {
  app.footer(
      R"(It sends only the difference, and never purges. Before its first write it reads every server, and refuses one
that holds another database or another publisher's items, or that would lose much of its graph. Never use it
on a server that Contrail feeds.

Exit status: 2 if it refuses, 1 if with --force items keep another publisher's value.

Examples:
  ifmap publish backup.xml --server https://cfg1:8443 --server https://cfg2:8443 --user publisher --ca ca.pem
  ifmap publish config.xml --follow --server https://cfg1:8443 --user publisher --ca ca.pem)");
  add_file(app, "FILE", command.file, "An XML dump")->type_name("")->required();
  app.add_flag("--follow", command.follows,
               "Stay, refill restarted servers, and take the file up when it changes");
  app.add_flag("--force", command.force,
               "Publish a file that may be incomplete, and to a server that would be refused");
  add_marker(app, command.marker);
  add_connection(app, command.connection);
  add_seconds(app, "--probe-interval", command.connection.client.probe_interval,
              "Ask an idle server this often if it is alive (5)");
  add_limits(app, command.connection.client.limits);
}

void define(App& app, Register& command) {
  app.footer(
      "Example:\n  ifmap register https://cfg1:8443 --zookeeper zk1:2181/services --user registrar --ca "
      "ca.pem");
  app.add_option("URL", command.url, "The server, as clients should reach it")->type_name("")->required();
  app.add_option("--id", command.id, "The name of the server's entry (HOST:PORT)")->type_name("NAME");
  add_login(app, command.connection);
  add_seconds(app, "--probe-interval", command.connection.client.probe_interval,
              "Ask for the marker this often (1)");
  add_zookeeper(app, command.connection)->required();
}

void define(App& app, Mock& mock) {
  app.footer(
      std::string{"When it is ready it prints the options that reach it, such as --server and --pin.\n\n"} +
      mock_commands_help + "\n\nExample:\n  ifmap mock --generate 1000 --dialect juniper --no-marker");
  Option* files = add_files(app, mock.files, "XML dumps or saved poll results to serve");
  add_count<std::uint32_t>(app, "--generate", mock.generate, "Serve this many Contrail-shaped items")
      ->excludes(files);
  add_count<std::uint64_t>(app, "--seed", mock.seed, "The seed of the generated graph (1)");
  add_count<std::uint16_t>(app, "--port", mock.server.port,
                           "The port to listen on; 0 lets the kernel pick (0)");
  app.add_option("--address", mock.server.address, "The loopback address to listen on (127.0.0.1)")
      ->type_name("ADDRESS");
  add_choice(app, "--dialect", mock.server.dialect,
             {{"stock", mock::Dialect::stock},
              {"juniper", mock::Dialect::juniper},
              {"embedded", mock::Dialect::embedded}},
             "Which real server to behave like (stock)");
  add_count<std::uint32_t>(app, "--max-depth", mock.server.max_depth,
                           "Refuse a deeper search or subscription");
  app.add_flag("--chunked", mock.server.chunked_replies, "Send chunked replies");
  add_root(app, mock.root);
  add_marker(app, mock.marker);
  app.add_flag("--no-marker", mock.no_marker, "Set no marker, like Contrail")
      ->excludes("--database", "--generation");
  app.add_flag("--contrail-api", mock.serves_api, "Also serve Contrail's REST API over the items");
  add_file(app, "--users", mock.users_file,
           "Accept only the logins in this file of USER:PASSWORD lines (any login)");
  add_file(app, "--client-ca", mock.client_ca, "Require client certificates from this authority");
  add_file(app, "--save-cert", mock.save_certificate, "Write the server's certificate here, for --ca");
}

void define(App& app, Demo& demo) {
  app.footer("Example:\n  ifmap demo --items 100000");
  add_count<std::uint32_t>(app, "--items", demo.items, "The number of items in the graph (10000)", 100);
}

template <class Command>
void add_command(App& app, std::function<Exit()>& chosen, const std::string& name,
                 const std::string& summary) {
  const auto command = std::make_shared<Command>();
  App& subcommand = *app.add_subcommand(name, summary);
  define(subcommand, *command);
  subcommand.callback([&chosen, command] { chosen = [command] { return run(*command); }; });
}

}  // namespace

void define_commands(App& app, std::function<Exit()>& chosen) {
  app.name("ifmap")->description("Mirror an IF-MAP configuration graph, and fail over without false deletes");
  app.set_version_flag("--version", "ifmap " IFMAP_VERSION);
  app.footer(R"(Is this node in sync?        ifmap status
Which server is wrong?       ifmap verify --server https://cfg1:8443 --server https://cfg2:8443 --user reader
What is attached to a VM?    ifmap dump --server URL --user reader --format tree --around UUID --depth 2
What would be deleted?       ifmap status --deletes
What changed this hour?      ifmap status 127.0.0.1:8083 --changes --since 3600

Exit status: 0 done, 1 differences, 2 bad usage or input, 3 no usable server, or no proof of a whole graph.)");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(36);

  add_command<Dump>(app, chosen, "dump", "Print the graph of a server, or of saved poll results");
  add_command<Watch>(app, chosen, "watch", "Stay connected, and print each change and state");
  add_command<Relay>(app, chosen, "relay", "Serve the confirmed graph to other IF-MAP clients");
  add_command<Diff>(app, chosen, "diff", "Compare two servers or dumps, down to the field");
  add_command<Verify>(app, chosen, "verify", "Say which server is wrong, and in which objects");
  add_command<ShowStatus>(app, chosen, "status",
                          "Ask a running client whether it is in sync, and if not why");
  add_command<Release>(app, chosen, "release", "Let a running client take what it holds back");
  add_command<MoveClient>(app, chosen, "move", "Send a running client to another server");
  add_command<Mark>(app, chosen, "mark", "Set or withdraw the end-of-RIB marker");
  add_command<Publish>(app, chosen, "publish", "Make servers equal to an XML dump, once or continuously");
  add_command<Register>(app, chosen, "register", "Keep a server listed in ZooKeeper while it has the marker");
  add_command<Mock>(app, chosen, "mock", "Run a mock server on loopback, with faults on demand");
  add_command<Demo>(app, chosen, "demo", "Show a failover between two mock servers");
}

std::function<Exit()> parse_arguments(std::span<const char* const> arguments) {
  App app;
  std::function<Exit()> chosen;
  define_commands(app, chosen);
  const auto is_the_first = [&](const App* command) { return command->get_name() == arguments[1]; };
  if (arguments.size() > 1 && *arguments[1] != '-' && app.get_subcommands(is_the_first).empty())
    throw std::invalid_argument{"there is no command '" + printable(arguments[1]) +
                                "'; `ifmap --help` lists them"};
  if (!parse(app, arguments)) return [] { return Exit::done; };
  if (!chosen) throw std::invalid_argument{"no command is given; `ifmap --help` lists them"};
  return chosen;
}

}  // namespace ifmap_v1::cli
