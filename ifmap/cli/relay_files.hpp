#pragma once

#include <filesystem>

#include "ifmap/program/connection.hpp"
#include "ifmap/relay.hpp"

namespace ifmap_v1::cli {

/// Gives a relay the cache and the certificate that its options do not name. Both outlast a restart. Throws
/// std::runtime_error if there is no place for them.
///
/// Each address that is listened on has a directory in the state directory, and in that each cluster has a
/// cache. A cluster is known by its root and by any one of its addresses, so one may gain or lose a server.
void add_own_files(const Connection& upstream, ClientOptions& client, relay::Options& relay);

}  // namespace ifmap_v1::cli
