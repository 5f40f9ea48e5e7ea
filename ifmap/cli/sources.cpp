#include "ifmap/cli/sources.hpp"

#include <algorithm>
#include <map>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/cli/progress_bar.hpp"
#include "ifmap/cli/unknown_types.hpp"
#include "ifmap/client/fetch.hpp"
#include "ifmap/client/server_warnings.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {

Snapshot Sources::from_files(const std::vector<std::filesystem::path>& files) const {
  ProgressBar bar;
  Snapshot snapshot =
      read_files(files, {parse_node(connection.root), bar.listener(), connection.client.limits}).value();
  log_warnings(snapshot);
  if (fetch.require_complete && !snapshot.complete && connection.client.end_of_rib != EndOfRib::none)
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
    const auto on_wait = [&](const std::string& awaited) {
      bar.clear();
      log(LogLevel::info, "waiting for proof: " + awaited);
    };
    return client::fetch_even_unconfirmed(client, options, on_wait).value();
  }();
  if (!client.on_log) log_warnings(snapshot);
  warn_if_incomplete(snapshot.server, snapshot);
  if (snapshot.ground == to_string(Ground::quiet))
    log(LogLevel::warning, "the graph of " + snapshot.server +
                               " is confirmed only by its silence; compare it with another source");
  return snapshot;
}

void Sources::warn_if_incomplete(const std::string& source, const Snapshot& snapshot) const {
  const bool is_excused = snapshot.server.empty() && connection.client.end_of_rib == EndOfRib::none;
  if (!snapshot.complete && !is_excused) log(LogLevel::warning, client::doubt_about(source, snapshot.reason));
}

void Sources::show(const std::vector<const Snapshot*>& graphs, Destination& destination,
                   const std::function<void(std::ostream&)>& produce) const {
  const auto write = [&] {
    std::vector<const db::Graph*> contents;
    contents.reserve(graphs.size());
    for (const Snapshot* each : graphs) contents.push_back(&each->graph);
    if (const std::string complaint = unknown_types(selector, contents); !complaint.empty())
      throw std::invalid_argument{complaint};
    destination.write(produce);
  };
  const auto lacks_proof = [](const Snapshot* graph) { return !graph->server.empty() && !graph->complete; };
  if (connection.client.end_of_rib == EndOfRib::none || std::ranges::none_of(graphs, lacks_proof))
    return write();

  try {
    if (!destination.replaces_a_file()) write();
  } catch (const std::invalid_argument& error) {
    log(LogLevel::error, error.what());  // What a filter names may be in the part that is missing.
  }
  throw Exception{
      {Cause::not_confirmed,
       fmt::format(
           "there is no proof that this is the whole graph{}. Wait for it with --require-complete, {}"
           "or take what is there with --end-of-rib none{}",
           destination.replaces_a_file() ? ", so " + printable(output.string()) + " is left alone" : "",
           connection.api.urls.empty() ? "ask Contrail with --contrail-api URL, " : "",
           connection.api.urls.empty() ? "" : " in place of --contrail-api")}};
}

std::optional<Format> Sources::format_by_name() const {
  const std::map<std::string, Format> formats{
      {"json", Format::json}, {"ndjson", Format::ndjson}, {"jsonl", Format::ndjson}, {"xml", Format::xml},
      {"txt", Format::text},  {"dot", Format::dot},       {"gv", Format::dot}};
  for (std::filesystem::path name = output.filename(); name.has_extension(); name = name.stem()) {
    const std::string extension = boost::to_lower_copy(name.extension().string().substr(1));
    const auto known =
        formats.find(extension.substr(0, extension.find_first_not_of("abcdefghijklmnopqrstuvwxyz")));
    if (known != formats.end()) return known->second;
  }
  return std::nullopt;
}

}  // namespace ifmap_v1::cli
