#include "base/http/url.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/destination.hpp"
#include "ifmap/program/signals.hpp"

namespace ifmap_v1::cli {
namespace {

/// How to reach the servers, if either side is one. Found first, so that a bad option costs no download.
ClientOptions access_for(const Diff& diff) {
  Connection connection = diff.sources.connection;
  if (connection.names_a_server()) throw std::invalid_argument{"diff takes its servers as A and B"};
  if (diff.a == "-" && diff.b == "-") throw std::invalid_argument{"only one side can be standard input"};
  for (const std::string& side : {diff.a, diff.b}) {
    if (is_url(side)) connection.client.servers.push_back(http::parse_https_url(side).to_string());
  }
  if (!connection.names_a_server() && !connection.api.urls.empty())
    throw std::invalid_argument{"--contrail-api is for a server, not for files"};
  return connection.names_a_server() ? connection.client_options() : ClientOptions{};
}

DiffFormat format_of(const Diff& diff) {
  if (diff.format) return *diff.format;
  return diff.sources.format_by_name() == Format::json ? DiffFormat::json : DiffFormat::text;
}

std::string generation_of(const Snapshot& snapshot) {
  return snapshot.marker && snapshot.marker->generation ? std::to_string(*snapshot.marker->generation)
                                                        : "none";
}

}  // namespace

Exit run(const Diff& diff) {
  const std::stop_token interruption = watch_for_interruption();
  ClientOptions client = access_for(diff);
  Destination destination{diff.sources.output, interruption};
  const auto take = [&](const std::string& side, const std::string& name) {
    client.servers = {side};
    if (is_url(side)) return diff.sources.from_servers(client, interruption);
    Snapshot snapshot = diff.sources.from_files({side});
    diff.sources.warn_if_incomplete(name, snapshot);
    return snapshot;
  };
  const Snapshot a = take(diff.a, "A");
  const Snapshot b = take(diff.b, "B");

  std::optional<db::Difference> found;
  diff.sources.show({&a, &b}, destination, [&](std::ostream& out) {
    found = write_diff(out, a, b, format_of(diff), diff.sources.selector, diff.secrets);
  });
  if (!found) return Exit::different;  // Its reader has gone.
  std::string verdict = found->empty()
                            ? "no differences"
                            : std::to_string(found->added) + " added, " + std::to_string(found->changed) +
                                  " changed, " + std::to_string(found->deleted) + " deleted";
  if (generation_of(a) != generation_of(b))
    verdict += "; the generations are " + generation_of(a) + " and " + generation_of(b);
  log(LogLevel::info, verdict);
  return found->empty() ? Exit::done : Exit::different;
}

}  // namespace ifmap_v1::cli
