#pragma once

#include <filesystem>
#include <string>

#include "base/environment.hpp"

namespace ifmap_v1::cli {

/// For what a command must remember from one run to the next. It may not exist yet.
inline std::filesystem::path state_directory() {
  const auto variable = [](const char* name) { return environment_variable(name).value_or(""); };
  if (const std::string list = variable("STATE_DIRECTORY"); !list.empty())
    return list.substr(0, list.find(':'));
  if (const std::string home = variable("XDG_STATE_HOME"); !home.empty()) return home + "/ifmap";
  if (const std::string home = variable("HOME"); !home.empty()) return home + "/.local/state/ifmap";
  return "/var/lib/ifmap";  // systemd sets no HOME for root's services.
}

}  // namespace ifmap_v1::cli
