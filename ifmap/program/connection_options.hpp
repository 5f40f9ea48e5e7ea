#pragma once

#include <span>

#include "ifmap/program/connection.hpp"
#include "ifmap/program/introspection_flags.hpp"
#include "ifmap/program/option_kinds.hpp"

namespace ifmap_v1::cli {

void add_root(App& app, std::string& root);
void add_logging(App& app);
void add_trust(App& app, Tls& tls);
void add_limits(App& app, Limits& limits);
/// For the programs that keep running: the standby, the cache and introspection.
void add_daemon_options(App& app, ClientOptions& client, IntrospectionFlags& introspection);
Option* add_zookeeper(App& app, Connection& connection);

// Each includes the one before it.
/// How to log in and whom to trust. It must come before any option that `--config` is a default for.
void add_login(App& app, Connection& connection);
void add_connection(App& app, Connection& connection);
/// Discovery and end-of-RIB.
void add_sync(App& app, Connection& connection);

/// Returns false if it has printed help or the version. Throws std::invalid_argument for bad usage.
bool parse(App& app, std::span<const char* const> arguments);

}  // namespace ifmap_v1::cli
