#include <ostream>

#include <boost/json.hpp>

#include "ifmap/output.hpp"
#include "ifmap/src/dump/json.hpp"

namespace ifmap {
namespace {

namespace json = boost::json;

json::value text_or_null(const std::string& text) { return text.empty() ? json::value{} : json::value(text); }

json::value marker_json(const std::optional<Marker>& marker) {
  if (!marker) return nullptr;
  return json::object{{"database", text_or_null(marker->database)},
                      {"generation", marker->generation ? json::value(*marker->generation) : json::value{}}};
}

/// One element a line, so that line-based tools such as diff and grep work on a dump.
template <class Range, class ToJson>
void write_array(std::ostream& out, const Range& elements, ToJson to_object) {
  const char* separator = "\n";
  out << '[';
  for (const auto& element : elements)
    out << std::exchange(separator, ",\n") << json::serialize(to_object(element));
  out << (elements.empty() ? "]" : "\n]");
}

const char* event_name(db::ChangeKind kind) {
  if (kind == db::ChangeKind::added) return "added";
  return kind == db::ChangeKind::changed ? "changed" : "deleted";
}

/// A deleted node or link is shown as it last was.
const std::vector<db::Metadata>& shown(const auto& change) {
  return change.kind == db::ChangeKind::deleted ? change.before : change.after;
}

}  // namespace

void write_json(std::ostream& out, const Snapshot& snapshot) {
  const db::View view = snapshot.graph.read();
  out << R"({"server":)" << text_or_null(snapshot.server) << R"(,"complete":)"
      << json::value(snapshot.complete) << R"(,"marker":)" << marker_json(snapshot.marker) << ",\n\"nodes\":";
  write_array(out, view.nodes(), [](db::Node node) { return dump::node_json(node.id(), node.properties()); });
  out << ",\n\"links\":";
  write_array(out, view.links(), [](db::Link link) {
    const auto [a, b] = link.ends();
    return dump::link_json(link.type(), {a.id(), b.id()}, link.data());
  });
  out << "}\n";
}

std::string to_json(const db::Change& change) {
  json::object event;
  if (const auto* node = std::get_if<db::NodeChange>(&change)) {
    event["event"] = event_name(node->kind);
    event["node"] = dump::node_json(node->id, shown(*node));
  } else {
    const auto& link = std::get<db::LinkChange>(change);
    event["event"] = event_name(link.kind);
    event["link"] = dump::link_json(link.id.type, link.id.ends, shown(link));
  }
  if (std::visit([](const auto& each) { return each.replaced; }, change)) event["replaced"] = true;
  return json::serialize(event);
}

std::string to_json(const Status& status) {
  json::object event{{"event", "state"},
                     {"state", to_string(status.state)},
                     {"server", text_or_null(status.server)},
                     {"reason", status.reason}};
  if (status.cached) event["cached"] = true;
  if (status.state == State::synced) event["marker"] = marker_json(status.marker);
  for (const SessionStatus& session : status.sessions) {
    if (session.server != status.server || !session.releasable) continue;
    event["deletes"] = session.pending.deleted;
    event["deletes_by_type"] = json::value_from(session.deletes_by_type);
  }
  return json::serialize(event);
}

}  // namespace ifmap
