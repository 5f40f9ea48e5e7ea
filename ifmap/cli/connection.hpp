#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "ifmap/options.hpp"
#include "ifmap/session.hpp"

namespace ifmap::cli {

/// The options of every command that talks to servers, as they were typed.
struct Connection {
  ClientOptions client;
  std::string root = to_string(config_root());
  std::filesystem::path password_file;
  LogLevel log_level = LogLevel::info;

  [[nodiscard]] bool names_a_server() const { return !client.servers.empty(); }

  /// Reads the password, and checks what the library cannot know.
  [[nodiscard]] ClientOptions client_options() const;

  /// Does a publisher's work in a session with each server. One that fails does not stop the others, and the
  /// last failure is thrown.
  void with_each_server(const std::function<void(Session&, const std::string& server)>& work) const;
};

}  // namespace ifmap::cli
