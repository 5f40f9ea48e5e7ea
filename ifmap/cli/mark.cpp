#include "ifmap/cli/commands.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {

Exit run(const Mark& mark) {
  const db::NodeId root = parse_node(mark.connection.root);
  mark.connection.with_each_server([&](Session& session, const std::string& server) {
    (mark.withdraw ? session.withdraw_marker(root) : session.mark(mark.marker, root)).check();
    log(LogLevel::info, server + (mark.withdraw ? ": marker withdrawn" : ": marker set"));
  });
  return Exit::done;
}

}  // namespace ifmap_v1::cli
