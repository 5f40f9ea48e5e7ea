#include "base/secret.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/introspection/socket_search.hpp"

namespace ifmap_v1::cli {

Exit run(const Release& release) {
  // Looking these up here would release whatever is held by now, which the operator may not have seen.
  if (release.server.empty() || !release.deletes)
    throw std::invalid_argument{
        "a release names what you were shown, with --server and --deletes; `ifmap status` prints the whole "
        "command"};
  introspection::Remote remote = release.remote;
  if (remote.url.empty()) remote.url = introspection::find_the_only_socket().value();
  if (!remote.is_socket() && release.token_file.empty())
    throw std::invalid_argument{
        "a release at a URL needs --release-token-file; the daemon's socket needs none"};
  const std::string token = remote.is_socket() ? "" : read_secret(release.token_file);
  remote.release(token, release.server, *release.deletes, release.hold).check();
  log(LogLevel::info, release.server + ": released, with " + std::to_string(*release.deletes) + " deletes");
  return Exit::done;
}

}  // namespace ifmap_v1::cli
