#include "base/secret.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/introspection/socket_search.hpp"

namespace ifmap_v1::cli {

namespace {

/// Returns the daemon, and the token that it needs for a command.
std::pair<introspection::Remote, std::string> reach(introspection::Remote remote,
                                                    const std::filesystem::path& token_file) {
  if (remote.url.empty()) remote.url = introspection::find_the_only_socket().value();
  if (remote.is_socket()) return {remote, ""};
  if (token_file.empty())
    throw std::invalid_argument{
        "a release or a move at a URL needs --release-token-file; the daemon's socket needs none"};
  return {remote, read_secret(token_file)};
}

}  // namespace

Exit run(const MoveClient& move) {
  if (move.server.empty())
    throw std::invalid_argument{"say where to, with --server; `ifmap status` lists the servers"};
  const auto [remote, token] = reach(move.remote, move.token_file);
  remote.move_to(token, move.server).check();
  log(LogLevel::info,
      "the client follows " + move.server + " as soon as that has passed the gate; `ifmap status` shows it");
  return Exit::done;
}

Exit run(const Release& release) {
  // Looking these up here would release whatever is held by now, which the operator may not have seen.
  if (release.server.empty() || !release.deletes)
    throw std::invalid_argument{
        "a release names what you were shown, with --server and --deletes; `ifmap status` prints the whole "
        "command"};
  const auto [remote, token] = reach(release.remote, release.token_file);
  remote.release(token, release.server, *release.deletes, release.hold).check();
  log(LogLevel::info, release.server + ": released, with " + std::to_string(*release.deletes) + " deletes");
  return Exit::done;
}

}  // namespace ifmap_v1::cli
