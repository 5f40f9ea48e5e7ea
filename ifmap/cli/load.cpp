#include <algorithm>
#include <set>
#include <utility>

#include "db/internal/reachability.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {
namespace {

constexpr std::size_t batch_size = 1000;

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// Subscribers see only what hangs together with the root.
std::size_t count_unreachable_nodes(const Snapshot& file) {
  std::set<db::NodeId> nodes;
  db::Reachability{file.root}.for_each_cut_off(db::Pinned{file.graph}, [&](const db::Item& item) {
    nodes.insert({item.node, item.peer.value_or(item.node)});
  });
  return nodes.size();
}

/// By a subscription, because irond needs quadratic time for a search, and serves no one else meanwhile.
std::vector<Entry> read_all(Session& session, const db::NodeId& root, std::chrono::milliseconds timeout) {
  session.subscribe("load", {.start = root}).check();
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::vector<Entry> entries = session.poll(timeout).value();
  // Only the time tells an empty server from one that has not answered.
  if (entries.empty() && std::chrono::steady_clock::now() >= deadline)
    throw Exception{{Cause::timed_out, "timed out: no snapshot, so nothing was changed"}};
  session.unsubscribe("load").check();
  return entries;
}

void refuse_if_others_publish(Session& session, const db::NodeId& root, std::chrono::milliseconds timeout) {
  const std::vector<Entry> entries = read_all(session, root, timeout);
  const auto foreign = std::ranges::count_if(entries, [&](const Entry& entry) {
    return entry.publisher_id != session.publisher_id() &&
           entry.item.metadata.xml_namespace != marker_namespace;
  });
  if (foreign == 0) return;
  throw Exception{
      {Cause::bad_input, "it holds " + counted(static_cast<std::size_t>(foreign), "item") +
                             " of other publishers, so nothing was changed; --force loads anyway"}};
}

/// To a client, a restored backup looks just like a server that has fallen behind.
void warn_if_it_goes_back(Session& session, const std::string& server, const db::NodeId& root,
                          const Marker& next) {
  const Marker current = session.marker(root).value().value_or(Marker{});
  if (!next.generation || current.database != next.database || current.generation <= next.generation) return;
  const std::string generation = std::to_string(current.generation.value_or(0));
  log(LogLevel::warning, server + ": it is at generation " + generation + ", and this load sets " +
                             std::to_string(*next.generation) + ", so its clients will wait as `behind`" +
                             "; to move them, give `load` or `mark` a --generation above " + generation +
                             " or a new --database, or run `ifmap release` on each");
}

void publish_all(Session& session, const db::Graph& graph) {
  std::vector<db::Item> batch;
  graph.read().for_each_item([&](const db::Item& item) {
    batch.push_back(item);
    if (batch.size() == batch_size) session.publish(std::exchange(batch, {})).check();
  });
  session.publish(batch).check();
}

}  // namespace

Exit run(const Load& load) {
  const Snapshot file = read_xml_dump(load.file, load.connection, "load");
  const std::string items = counted(file.graph.read().counts().items(), "item");
  const bool sets_marker = file.complete || load.force;
  Marker marker = overridden(file.marker, load.marker);
  marker.digest = load.sets_digest ? std::optional{digest_of(file)} : std::nullopt;

  load.connection.with_each_server([&](Session& session, const std::string& server) {
    refuse_if_embedded(session).check();
    if (!load.force) refuse_if_others_publish(session, file.root, load.connection.client.probe_timeout);
    if (sets_marker) warn_if_it_goes_back(session, server, file.root, marker);
    session.withdraw_marker(file.root).check();
    session.purge().check();
    publish_all(session, file.graph);
    if (!sets_marker) {
      return log(LogLevel::warning, server + ": loaded " + items + " but set no marker, because the file " +
                                        (file.marker ? "does not match its digest" : "has none") +
                                        " and may be partial; if it is whole, run `ifmap mark`");
    }
    session.mark(marker, file.root).check();
    log(LogLevel::info, server + ": loaded " + items + ", marker set");
  });

  if (const std::size_t unreachable = count_unreachable_nodes(file)) {
    log(LogLevel::warning, "subscribers of " + to_string(file.root) + " will miss " +
                               counted(unreachable, "node") + " that no link leads to");
  }
  return Exit::done;
}

}  // namespace ifmap_v1::cli
