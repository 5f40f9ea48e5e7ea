#include "base/secret.hpp"
#include "ifmap/cli/commands.hpp"

namespace ifmap_v1::cli {

Exit run(const Release& release) {
  // Looking these up here would release whatever is held by now, which the operator may not have seen.
  if (release.server.empty() || !release.deletes)
    throw std::invalid_argument{
        "a release names what you were shown, with --server and --deletes; `ifmap status` prints the whole "
        "command"};
  release.remote.release(read_secret(release.token_file), release.server, *release.deletes, release.hold)
      .check();
  log(LogLevel::info, release.server + ": released, with " + std::to_string(*release.deletes) + " deletes");
  return Exit::done;
}

}  // namespace ifmap_v1::cli
