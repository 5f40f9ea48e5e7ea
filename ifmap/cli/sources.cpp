#include "ifmap/cli/sources.hpp"

#include "ifmap/cli/progress_bar.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {

Snapshot Sources::from_files(const std::vector<std::filesystem::path>& files) const {
  ProgressBar bar;
  Snapshot snapshot =
      read_files(files, {parse_node(connection.root), bar.listener(), connection.client.limits}).value();
  log_warnings(snapshot);
  if (connection.client.end_of_rib == EndOfRib::none) snapshot.complete = true;
  if (fetch.require_complete && !snapshot.complete)
    throw Exception{{Cause::not_confirmed, "the graph is not confirmed: " + snapshot.reason}};
  return snapshot;
}

Snapshot Sources::from_servers(ClientOptions client, const std::stop_token& interruption) const {
  // The outcome is one line at the end. The steps towards it are only for those who ask.
  if (least_logged() != LogLevel::debug) client.on_log = {};
  Snapshot snapshot = [&] {
    ProgressBar bar;
    FetchOptions options{fetch.require_complete, fetch.timeout, bar.listener(), interruption};
    if (options.require_complete && !options.timeout) options.timeout = std::chrono::minutes{10};
    return ifmap_v1::fetch(client, options).value();
  }();
  if (!client.on_log) log_warnings(snapshot);
  warn_if_incomplete(snapshot.server, snapshot);
  if (snapshot.ground == "quiet")
    log(LogLevel::warning, "the graph of " + snapshot.server +
                               " is confirmed only by its silence; compare it with another source");
  return snapshot;
}

Snapshot read_xml_dump(const std::filesystem::path& file, const Connection& connection,
                       const std::string& verb) {
  Snapshot dump =
      read_files({file}, {.root = parse_node(connection.root), .limits = connection.client.limits}).value();
  log_warnings(dump);
  if (dump.from_json)
    throw std::invalid_argument{"a JSON dump has lost its namespaces; " + verb + " an XML dump"};
  return dump;
}

void warn_if_incomplete(const std::string& source, const Snapshot& snapshot) {
  if (!snapshot.complete)
    log(LogLevel::warning, "the graph of " + source + " may be incomplete: " + snapshot.reason);
}

}  // namespace ifmap_v1::cli
