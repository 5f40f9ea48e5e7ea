#pragma once

#include <functional>
#include <string>

#include "ifmap/snapshot.hpp"

namespace ifmap_v1::client {

/// Gets what FetchOptions::require_complete waits for, once the wait has lasted a second and whenever that
/// changes.
using OnWait = std::function<void(const std::string&)>;

/// As fetch(). But without `require_complete`, where no server is confirmed, it gives the largest graph that
/// one of them has.
Result<Snapshot> fetch_even_unconfirmed(const ClientOptions& client, const FetchOptions& options,
                                        OnWait on_wait = {});

}  // namespace ifmap_v1::client
