#include "ifmap/cli/server_findings.hpp"

#include <array>
#include <map>
#include <set>

#include <boost/json/value_from.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/escape.hpp"
#include "db/internal/id_perms.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::cli {
namespace {

struct ObjectFinding {
  std::string_view kind = "differs";
  std::set<std::string> items = {};  ///< Empty if the whole object is lacking or left over.
};

std::string_view name_of(ServerFindings::Verdict verdict) {
  constexpr std::array names{"ok", "wrong", "differs", "unknown"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::map<db::NodeId, ObjectFinding> by_object(std::span<const Discrepancy> discrepancies) {
  std::map<db::NodeId, ObjectFinding> whole;
  for (const Discrepancy& each : discrepancies) {
    const db::Item& item = each.item();
    if (!item.peer && item.metadata.name == db::id_perms && !(each.in_graph && each.in_database))
      whole[item.node].kind = each.in_graph ? "left over" : "lacking";
  }
  std::map<db::NodeId, ObjectFinding> objects = whole;
  for (const Discrepancy& each : discrepancies) {
    const db::Item& item = each.item();
    if (whole.contains(item.node) || (item.peer && whole.contains(*item.peer))) continue;
    objects[item.node].items.insert(item.peer ? "the link to " + to_string(*item.peer) : item.metadata.name);
  }
  return objects;
}

}  // namespace

void write_text(std::ostream& out, std::span<const ServerFindings> all) {
  for (const ServerFindings& each : all)
    out << printable(fmt::format("{}: {}: {}", each.server, name_of(each.verdict), each.reason)) << '\n';
  for (const ServerFindings& each : all) {
    if (!each.discrepancies.empty()) out << "\nOn " << printable(each.server) << ":\n";
    for (const auto& [node, object] : by_object(each.discrepancies)) {
      out << printable(fmt::format("  {:<9}  {}{}{}", object.kind, to_string(node),
                                   object.items.empty() ? "" : " in ", fmt::join(object.items, ", ")))
          << '\n';
    }
  }
}

void write_json(std::ostream& out, std::span<const ServerFindings> all) {
  boost::json::array servers;
  for (const ServerFindings& each : all) {
    boost::json::array objects;
    for (const auto& [node, object] : by_object(each.discrepancies)) {
      objects.push_back(boost::json::object{{"type", node.type},
                                            {"name", node.name},
                                            {"finding", object.kind},
                                            {"items", boost::json::value_from(object.items)}});
    }
    servers.push_back(boost::json::object{{"server", each.server},
                                          {"verdict", name_of(each.verdict)},
                                          {"reason", each.reason},
                                          {"objects", std::move(objects)}});
  }
  out << formats::serialise(boost::json::object{{"servers", std::move(servers)}}) << '\n';
}

}  // namespace ifmap_v1::cli
