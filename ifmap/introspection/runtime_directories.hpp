#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include <sys/stat.h>

#include "base/environment.hpp"

// Where daemons put their sockets, and where the commands look for them.
namespace ifmap_v1::introspection {

/// Sockets are in a directory of this name within a runtime directory, which others may be able to read.
inline constexpr std::string_view socket_directory_name = "ifmap";

/// Empty unless we are a service. Of several directories, the first.
inline std::filesystem::path own_service_directory() {
  const std::string list = environment_variable("RUNTIME_DIRECTORY").value_or("");
  return list.substr(0, list.find(':'));
}

/// Empty outside a login.
inline std::filesystem::path login_directory() {
  return environment_variable("XDG_RUNTIME_DIR").value_or("");
}

/// Where systemd makes the runtime directories of the system's services.
inline std::filesystem::path system_directory() {
  return environment_variable("IFMAP_RUNDIR").value_or("/run");
}

/// Whether the name is like those that our units give as `RuntimeDirectory=`.
inline bool is_named_for_a_service(const std::filesystem::path& directory) {
  return directory.filename().native().starts_with("ifmap-");
}

/// The owner of a directory, if no one else has any of these permissions.
inline std::optional<uid_t> sole_user_of(const std::filesystem::path& directory, mode_t permissions) {
  struct stat status{};
  if (stat(directory.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      (status.st_mode & permissions) != 0)
    return std::nullopt;
  return status.st_uid;
}

inline std::optional<uid_t> sole_writer_of(const std::filesystem::path& directory) {
  return sole_user_of(directory, S_IWGRP | S_IWOTH);
}

}  // namespace ifmap_v1::introspection
