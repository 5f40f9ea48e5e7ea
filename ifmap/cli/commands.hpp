#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ifmap/cli/sources.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/introspection/remote.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/output.hpp"
#include "ifmap/program/console.hpp"
#include "ifmap/program/introspection_flags.hpp"
#include "ifmap/relay.hpp"

namespace ifmap_v1::cli {

// One struct and one run() for each command. They throw Exception or std::invalid_argument, which
// main() turns into a line and an exit status.

struct Dump {
  Sources sources;
  std::vector<std::filesystem::path> files;
  std::optional<Format> format;
  // Both go with Selector::share.
  std::vector<std::string> machines;
  std::string why;
};

struct Diff {
  Sources sources;
  std::string a;
  std::string b;
  std::optional<DiffFormat> format;
  Secrets secrets = Secrets::masked;
};

struct Verify {
  Connection connection;
  std::optional<std::chrono::milliseconds> timeout;
  bool as_json = false;
};

struct Watch {
  Connection connection;
  Selector selector;
  bool as_text = false;
  Secrets secrets = Secrets::masked;
  IntrospectionFlags introspection;
};

struct Relay {
  Connection connection;
  relay::Options server;
  IntrospectionFlags introspection;
};

struct ShowStatus {
  introspection::Remote remote;
  bool as_json = false;
  bool lists_deletes = false;
  std::string server;
  bool lists_changes = false;
  std::optional<std::chrono::milliseconds> period;
  bool checks = false;
  std::filesystem::path token_file;
};

struct Release {
  introspection::Remote remote;
  std::string server;
  std::optional<std::size_t> deletes;
  std::string hold;
  std::filesystem::path token_file;
};

struct MoveClient {
  introspection::Remote remote;
  std::string server;
  std::filesystem::path token_file;
};

struct Mark {
  Connection connection;
  Marker marker;
  bool withdraw = false;
};

struct Publish {
  Connection connection;
  std::filesystem::path file;
  Marker marker;  ///< What is given here replaces what the file says.
  bool force = false;
  bool follows = false;
};

struct Register {
  Connection connection{.client = {.probe_interval = std::chrono::seconds{1}}};
  std::string url;
  std::string id;
};

struct Mock {
  mock::Options server;
  std::string root = to_string(config_root());
  std::vector<std::filesystem::path> files;
  std::size_t generate = 0;
  std::uint64_t seed = 1;
  bool no_marker = false;
  Marker marker;
  std::filesystem::path users_file;
  std::filesystem::path client_ca;
  std::filesystem::path save_certificate;
  bool serves_api = false;
};

struct Demo {
  std::size_t items = 10'000;
};

Exit run(const Dump& dump);
Exit run(const Diff& diff);
Exit run(const Verify& verify);
Exit run(const Watch& watch);
Exit run(const Relay& command);
Exit run(const ShowStatus& status);
Exit run(const Release& release);
Exit run(const MoveClient& move);
Exit run(const Mark& mark);
Exit run(const Publish& command);
Exit run(const Register& command);
Exit run(const Mock& mock);
Exit run(const Demo& demo);

/// The marker of a file, or an empty one, with the fields that the user has given.
inline Marker overridden(const std::optional<Marker>& base, const Marker& given) {
  Marker marker = base.value_or(Marker{});
  if (!given.database.empty()) marker.database = given.database;
  if (given.generation) marker.generation = given.generation;
  return marker;
}

}  // namespace ifmap_v1::cli
