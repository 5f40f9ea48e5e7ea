#include "ifmap/formats/events.hpp"

#include <sstream>

#include "base/escape.hpp"
#include "ifmap/formats/changed_fields.hpp"
#include "ifmap/formats/json.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/formats/writers.hpp"

namespace ifmap_v1::formats {
namespace {

/// A deleted node or link is shown as it last was.
const std::vector<db::Metadata>& shown(const auto& change) {
  return change.kind == db::ChangeKind::deleted ? change.before : change.after;
}

std::string by_kind(db::ChangeKind kind, const char* added, const char* changed, const char* deleted) {
  if (kind == db::ChangeKind::added) return added;
  return kind == db::ChangeKind::changed ? changed : deleted;
}

void append_subject(std::string& out, const db::NodeChange& node, Secrets secrets) {
  append_node_json(out.append(R"(,"node":)"), node.id, shown(node), secrets);
}
void append_subject(std::string& out, const db::LinkChange& link, Secrets secrets) {
  append_link_json(out.append(R"(,"link":)"), link.id, shown(link), secrets);
}

std::string title(const db::NodeId& id) { return label(order_of(id)); }
std::string title(const db::LinkId& id) {
  return title(id.ends[0]) + " -- " + title(id.ends[1]) + "  (" + visible(id.type) + ")";
}

std::string side_text(const std::optional<boost::json::value>& side) {
  if (!side) return "(none)";
  const std::string text = summary(*side);
  return text.empty() ? "(empty)" : text;
}

std::size_t disputed_items(const Status& status) {
  std::size_t items = 0;
  for (const Dispute& dispute : status.disputes) items += dispute.items;
  return items;
}

}  // namespace

std::string to_json(const db::Change& change, Secrets secrets) {
  return std::visit(
      [&](const auto& each) {
        std::string out = R"({"event":")" + by_kind(each.kind, "added", "changed", "deleted") + '"';
        append_subject(out, each, secrets);
        return out + (each.replaced ? R"(,"replaced":true})" : "}");
      },
      change);
}

std::string to_json(const Status& status) {
  boost::json::object event{
      {"event", "state"}, {"state", to_string(status.state)}, {"server", nullptr}, {"reason", status.reason}};
  if (!status.server.empty()) event["server"] = status.server;
  if (status.cached) event["cached"] = true;
  if (status.state == State::synced) event["marker"] = marker_json(status.marker);
  if (status.truth && status.truth->kept > 0) event["kept"] = status.truth->kept;
  if (status.ground) event["ground"] = to_string(*status.ground);
  if (status.doubt) event["doubt"] = to_string(*status.doubt);
  if (const std::size_t items = disputed_items(status); items > 0) event["disputed"] = items;
  for (const SessionStatus& session : status.sessions) {
    if (session.server != status.server || !session.releasable || session.state == State::synced) continue;
    event["deletes"] = session.pending.deleted;
    event["deletes_by_type"] =
        boost::json::object(session.deletes_by_type.begin(), session.deletes_by_type.end());
  }
  return serialise(event);
}

std::string to_text(const db::Change& change, Secrets secrets, Form form) {
  return std::visit(
      [&](const auto& each) {
        std::ostringstream out;
        out << by_kind(each.kind, "+ ", "~ ", "- ") << title(each.id)
            << (each.replaced ? "  (replaced)" : "");
        for (const Field& field : changed_fields(change, form, secrets)) {
          const std::string whole = summary(field.after.value_or(field.before.value_or(nullptr)));
          if (each.kind == db::ChangeKind::changed) {
            out << "\n    " << visible(field.path) << ": " << side_text(field.before) << " -> "
                << side_text(field.after);
          } else if (!whole.empty() || std::holds_alternative<db::NodeChange>(change)) {
            out << "\n    " << visible(field.path) << ": " << whole;
          }
        }
        return std::move(out).str();
      },
      change);
}

std::string to_text(const Status& status) {
  const std::string server = status.server.empty() ? "" : " " + status.server;
  const std::size_t disputed = status.state == State::synced ? disputed_items(status) : 0;
  const std::string disputes =
      disputed == 0 ? "" : ", but " + std::to_string(disputed) + " items are disputed";
  return "= " + std::string{to_string(status.state)} + server + " (" + status.reason + ")" + disputes;
}

}  // namespace ifmap_v1::formats
