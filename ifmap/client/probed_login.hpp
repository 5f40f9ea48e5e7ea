#pragma once

#include <functional>

#include "ifmap/contrail/embedded_server.hpp"
#include "ifmap/session/async_session.hpp"

namespace ifmap_v1::client {

enum class ServerKind : std::uint8_t { usual, embedded };

/// Logs in, and finds out by a probe whether this is Contrail's embedded server. That one must be spared: a
/// search makes it walk its whole graph in the API server's only thread, and a subscription leaves a queue.
inline void log_in_and_probe(session::AsyncSession& session,
                             const std::function<void(const Result<ServerKind>&)>& done) {
  const auto on_probe = [done](const Result<protocol::Reply>& renewal) {
    if (contrail::is_from_embedded_server(renewal)) return done(ServerKind::embedded);
    if (!renewal) return done(renewal.error());
    done(ServerKind::usual);
  };
  session.open([&session, on_probe, done](const Result<protocol::Reply>& opened) {
    if (!opened) return done(opened.error());
    session.command({protocol::renew_session(), on_probe});
  });
}

}  // namespace ifmap_v1::client
