#include <ostream>

#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/destination.hpp"

namespace ifmap_v1::cli {

Exit run(const ShowStatus& status) {
  Destination{}.write([&](std::ostream& out) {
    if (status.lists_deletes) return status.remote.write_deletes(out, status.server).check();
    out << (status.as_json ? status.remote.status_json() : status.remote.status_text()).value();
  });
  return Exit::done;
}

}  // namespace ifmap_v1::cli
