#include <algorithm>

#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/destination.hpp"
#include "ifmap/cli/share.hpp"
#include "ifmap/program/signals.hpp"

namespace ifmap_v1::cli {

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
    warn_if_incomplete("the file", snapshot);
  if (!sources.selector.share.empty()) add_machines(snapshot, sources.selector, dump.machines);
  if (!dump.why.empty()) {
    bool is_in = false;
    destination.write(
        [&](std::ostream& out) { is_in = write_why(out, snapshot, sources.selector, dump.why); });
    return is_in ? Exit::done : Exit::different;
  }
  destination.write([&](std::ostream& out) {
    if (write(out, snapshot, dump.format, sources.selector) != db::Counts{} ||
        sources.selector.is_everything())
      return;
    log(LogLevel::warning,
        sources.selector.name.empty()
            ? "nothing passes the filters"
            : "nothing passes the filters; --name must fit the whole name, as '*part*' does");
  });
  return Exit::done;
}

}  // namespace ifmap_v1::cli
