#include <iostream>

#include "base/secret.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/destination.hpp"
#include "ifmap/introspection/socket_search.hpp"

namespace ifmap_v1::cli {
namespace {

/// A monitor shows the line that a check prints, so that goes to standard output whatever it says.
Exit print_verdict(const Result<std::string>& verdict) {
  std::cout << (verdict ? "ok: " + verdict.value() : "not ok: " + verdict.error().message) << '\n';
  flush_output();
  return verdict ? Exit::done : Exit::no_server;
}

}  // namespace

Exit run(const ShowStatus& status) {
  introspection::Remote remote = status.remote;
  if (remote.url.empty()) {
    const Result<std::filesystem::path> socket = introspection::find_the_only_socket();
    if (status.checks && !socket && socket.error().cause == Cause::unreachable)
      return print_verdict(socket.error());
    remote.url = socket.value();
  }
  if (!status.token_file.empty() && !remote.is_socket()) remote.read_token = read_secret(status.token_file);
  if (status.checks) return print_verdict(remote.check());
  Destination{}.write([&](std::ostream& out) {
    if (status.lists_deletes) return remote.write_deletes(out, status.server).check();
    if (status.lists_changes) return remote.write_changes(out, status.period, status.as_json).check();
    out << (status.as_json ? remote.status_json() : remote.status_text()).value();
  });
  return Exit::done;
}

}  // namespace ifmap_v1::cli
