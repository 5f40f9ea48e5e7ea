#include <algorithm>

#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/destination.hpp"
#include "ifmap/cli/share.hpp"
#include "ifmap/program/signals.hpp"

namespace ifmap_v1::cli {
namespace {

std::optional<Format> format_of(const Dump& dump) {
  return dump.format ? dump.format : dump.sources.format_by_name();
}

void write_graph(std::ostream& out, const Snapshot& snapshot, const Dump& dump) {
  const Selector& selector = dump.sources.selector;
  if (write(out, snapshot, format_of(dump).value_or(Format::json), selector) != db::Counts{} ||
      selector.is_everything())
    return;
  throw std::invalid_argument{
      selector.name.empty() ? "nothing passes the filters"
                            : "nothing passes the filters; --name must fit the whole name, as '*part*' does"};
}

}  // namespace

Exit run(const Dump& dump) {
  const Sources& sources = dump.sources;
  if (!dump.files.empty() && sources.connection.names_a_server())
    throw std::invalid_argument{"give either files or a server, not both"};
  if (!dump.files.empty() && !sources.connection.api.urls.empty())
    throw std::invalid_argument{"--contrail-api is for a server, not for files"};
  if (std::ranges::any_of(dump.files, is_url)) throw std::invalid_argument{"a URL needs --server before it"};

  const std::stop_token interruption = watch_for_interruption();
  Destination destination{sources.output, interruption};
  // Never freed: taking a million items apart would only delay the exit.
  static Snapshot& snapshot = *new Snapshot{
      dump.files.empty() ? sources.from_servers(sources.connection.client_options(), interruption)
                         : sources.from_files(dump.files)};
  if (snapshot.from_json || (snapshot.marker && !dump.files.empty()))
    sources.warn_if_incomplete("the file", snapshot);

  bool is_in_the_share = true;
  sources.show({&snapshot}, destination, [&](std::ostream& out) {
    if (!sources.selector.share.empty()) add_machines(snapshot, sources.selector, dump.machines);
    if (dump.why.empty()) return write_graph(out, snapshot, dump);
    is_in_the_share = write_why(out, snapshot, sources.selector, dump.why);
  });
  if (destination.replaces_a_file() && !format_of(dump) && dump.why.empty())
    log(LogLevel::warning,
        "the file is JSON, which cannot be restored; for a backup, let its name end in .xml");
  return is_in_the_share ? Exit::done : Exit::different;
}

}  // namespace ifmap_v1::cli
