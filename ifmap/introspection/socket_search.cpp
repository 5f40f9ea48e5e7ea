#include "ifmap/introspection/socket_search.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <system_error>
#include <vector>

#include "base/escape.hpp"
#include "base/http/unix_socket.hpp"
#include "ifmap/introspection/runtime_directories.hpp"
#include "ifmap/introspection/trusted_socket.hpp"

namespace ifmap_v1::introspection {
namespace {

namespace fs = std::filesystem;

/// None if it cannot be read.
std::vector<fs::path> files_in(const fs::path& directory) {
  std::error_code ignored;
  return {fs::directory_iterator{directory, ignored}, fs::directory_iterator{}};
}

/// Each of them once, by whatever names it is known.
std::set<fs::path> socket_directories() {
  std::vector<fs::path> runtimes{own_service_directory(), login_directory()};
  for (const fs::path& parent : {system_directory(), login_directory()})
    std::ranges::copy_if(files_in(parent), std::back_inserter(runtimes), is_named_for_a_service);

  std::set<fs::path> directories;
  for (const fs::path& runtime : runtimes) {
    if (!sole_writer_of(runtime)) continue;
    std::error_code error;
    const fs::path directory = fs::canonical(runtime / socket_directory_name, error);
    if (!error) directories.insert(directory);
  }
  return directories;
}

/// What tells its daemon from others. Nothing if it has none that we trust.
std::optional<std::string> daemon_at(const fs::path& socket) {
  try {
    return "process " + std::to_string(http::listener_of(connect_if_trusted(socket)).pid);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again) return "takes no connections";
    return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

Result<fs::path> find_the_only_socket() {
  std::map<fs::path, std::string> daemons;
  for (const fs::path& directory : socket_directories()) {
    for (const fs::path& file : files_in(directory)) {
      if (const std::optional<std::string> daemon = daemon_at(file)) daemons.emplace(file, *daemon);
    }
  }
  if (daemons.size() == 1) return daemons.begin()->first;
  if (daemons.empty()) {
    return Error{Cause::unreachable, std::string{"found no running daemon; give its socket or its URL"} +
                                         (geteuid() == 0 ? "" : ", or use sudo if it is a service")};
  }
  std::string list = "several daemons are running; name one by adding its socket to the command:";
  for (const auto& [socket, daemon] : daemons)
    list += "\n  " + printable(socket.string()) + "  (" + daemon + ")";
  return Error{Cause::bad_input, list};
}

}  // namespace ifmap_v1::introspection
