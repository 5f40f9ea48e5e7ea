#include "ifmap/cli/share.hpp"

#include <ostream>
#include <stdexcept>

#include "base/escape.hpp"
#include "ifmap/db/local.hpp"
#include "ifmap/formats/writers.hpp"
#include "ifmap/names.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {
namespace {

constexpr const char* hosts = "virtual-router-virtual-machine";

db::Node router_of(const db::View& view, const Selector& share) {
  const std::vector<db::Node> found = db::Access::find(view, formats::reach_of(share).value().centres);
  if (found.empty()) formats::refuse_unknown_centre(view, share);
  return found.front();
}

std::string label_of(db::Node node) { return formats::label(formats::order_of(node)); }

}  // namespace

void add_machines(Snapshot& snapshot, const Selector& share, const std::vector<std::string>& machines) {
  for (const std::string& name : machines) {
    const db::View view = snapshot.graph.read();
    std::vector<db::Node> found = formats::nodes_called(view, name);
    std::erase_if(found, [](db::Node node) { return node.type() != "virtual-machine"; });
    if (found.empty())
      throw std::invalid_argument{"no virtual-machine has the name or the UUID '" + printable(name) + "'"};
    db::Local{snapshot.graph}.add(
        {router_of(view, share).id(), found.front().id(), contrail_metadata(hosts)});
  }
  const db::View view = snapshot.graph.read();
  if (router_of(view, share).links(hosts).empty())
    log(LogLevel::warning,
        "no virtual machine is linked to the router; give those that its agent reports with --vm");
}

bool write_why(std::ostream& out, const Snapshot& snapshot, const Selector& share, const std::string& name) {
  const db::View view = snapshot.graph.read();
  const db::Node router = router_of(view, share);
  const formats::Region region{view, formats::reach_of(share).value()};
  const std::vector<db::Node> nodes = formats::nodes_called(view, name);
  if (nodes.empty()) formats::refuse_unknown_centre(view, {.around = name});
  bool has_any = false;
  for (const db::Node node : nodes) {
    has_any = has_any || region.has(node);
    if (!region.has(node)) out << label_of(node) << " is not in the share of " << label_of(router) << '\n';
    for (const auto& [link, next] : region.path_to(node)) {
      out << (link ? "→ " : "") << label_of(next);
      if (link) out << "  (" << visible(link->type()) << (db::Access::is_local(*link) ? ", from --vm)" : ")");
      out << '\n';
    }
  }
  return has_any;
}

}  // namespace ifmap_v1::cli
