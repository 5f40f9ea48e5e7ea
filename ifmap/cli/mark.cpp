#include <algorithm>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/program/console.hpp"
#include "ifmap/protocol/marker_watch.hpp"

namespace ifmap_v1::cli {
namespace {

[[noreturn]] void refuse_to_mark(const std::string& why) {
  throw Exception{{Cause::bad_input, "not marked: " + why}};
}

/// The root and its links. By a subscription, because irond serves no one else during a long search.
std::vector<Entry> read_around(const db::NodeId& root, Session& session, std::chrono::milliseconds timeout) {
  session.subscribe("mark", {.start = root, .max_depth = 1}).check();
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::vector<Entry> entries = session.poll(timeout).value();
  // Only the time tells an empty server from one that has not answered.
  if (entries.empty() && std::chrono::steady_clock::now() >= deadline)
    throw Exception{{Cause::timed_out, "timed out: no snapshot, so it is not marked"}};
  return entries;
}

/// What is given, completed from the present marker as far as that still holds.
Marker completed(Marker given, const Marker& present) {
  if (given.database.empty()) given.database = present.database;
  if (!given.generation) given.generation = present.generation;
  if (!given.digest && given.generation == present.generation) given.digest = present.digest;
  return given;
}

void refuse_if_weaker(const Marker& next, const Marker& present) {
  const auto refuse = [](const std::string& why) { refuse_to_mark(why + ", or first --withdraw it"); };
  if (next.database != present.database && present != Marker{})
    refuse("its marker is of the database '" + printable(present.database) + "'; keep to that");
  if (next.generation < present.generation)
    refuse(fmt::format("its marker is at generation {}; give no less", present.generation.value_or(0)));
  if (present.digest && !next.digest) refuse("its marker has a digest; give --digest too");
  if (present.digest && present.generation && next.generation == present.generation &&
      next.digest != present.digest)
    refuse("its marker has another digest; give a higher --generation");
}

void set_marker(const Mark& mark, const db::NodeId& root, Session& session) {
  const std::vector<Entry> entries = read_around(root, session, mark.connection.client.probe_timeout);
  if (std::ranges::none_of(entries, [](const Entry& entry) { return entry.item.peer.has_value(); }))
    refuse_to_mark("nothing is linked to " + to_string(root) +
                   ", so clients would take an empty graph for whole");
  protocol::MarkerWatch present{root};
  for (const Entry& entry : entries) present.observe(entry);
  const Marker next = completed(mark.marker, present.last());
  refuse_if_weaker(next, present.last());
  session.mark(next, root).check();
}

}  // namespace

Exit run(const Mark& mark) {
  const db::NodeId root = parse_node(mark.connection.root);
  mark.connection.with_each_server([&](Session& session, const std::string& server) {
    refuse_if_embedded(session).check();
    if (mark.withdraw) {
      session.withdraw_marker(root).check();
    } else {
      set_marker(mark, root, session);
    }
    log(LogLevel::info, server + (mark.withdraw ? ": marker withdrawn" : ": marker set"));
  });
  return Exit::done;
}

}  // namespace ifmap_v1::cli
