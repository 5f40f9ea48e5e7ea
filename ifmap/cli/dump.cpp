#include <iostream>

#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/console.hpp"
#include "ifmap/output.hpp"

namespace ifmap::cli {
namespace {

Snapshot from_files(const Dump& dump) {
  if (dump.connection.names_a_server())
    throw std::invalid_argument{"give either files or a server, not both"};
  for (const std::filesystem::path& file : dump.files) {
    if (file.string().find("://") != std::string::npos)
      throw std::invalid_argument{"a URL needs --server before it"};
  }
  Snapshot snapshot = read_files(dump.files, parse_node(dump.connection.root)).value();
  if (dump.connection.client.end_of_rib == EndOfRib::none) snapshot.complete = true;
  if (dump.fetch.require_complete && !snapshot.complete) {
    throw Exception{{Cause::not_confirmed, "the graph is not confirmed: " + snapshot.reason}};
  }
  return snapshot;
}

Snapshot from_servers(const Dump& dump) {
  ClientOptions client = dump.connection.client_options();
  // The outcome is one line at the end. The steps towards it are only for those who ask.
  if (dump.connection.log_level != LogLevel::debug) client.on_log = {};
  FetchOptions options = dump.fetch;
  if (options.require_complete && !options.timeout) options.timeout = std::chrono::minutes{10};

  Snapshot snapshot = fetch(client, options).value();
  if (!snapshot.complete) {
    log(LogLevel::warning, "the graph of " + snapshot.server + " may be incomplete: " + snapshot.reason);
  }
  return snapshot;
}

}  // namespace

Exit run(const Dump& dump) {
  const Snapshot snapshot = dump.files.empty() ? from_servers(dump) : from_files(dump);
  switch (dump.format) {
    case Dump::Format::json: write_json(std::cout, snapshot); break;
    case Dump::Format::xml: write_xml(std::cout, snapshot); break;
    case Dump::Format::count: {
      const db::Counts counts = snapshot.graph.read().counts();
      std::cout << counts.nodes << " nodes, " << counts.properties << " properties, " << counts.links
                << " links\n";
    }
  }
  flush_output();
  return Exit::done;
}

}  // namespace ifmap::cli
