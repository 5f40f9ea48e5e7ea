#pragma once

#include <functional>
#include <memory>

#include "ifmap/contrail/embedded_server.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/session/async_session.hpp"
#include "ifmap/sync/actions.hpp"

namespace ifmap_v1::client {

using OnMarker = std::function<void(const Result<sync::MarkerReading>&)>;

inline void search_for_marker(session::AsyncSession& session, const protocol::MarkerWatch& fresh,
                              const OnMarker& done) {
  const auto watch = std::make_shared<protocol::MarkerWatch>(fresh);
  session.command({protocol::search(protocol::marker_query(watch->root())),
                   [watch, done](const Result<protocol::Reply>& reply) {
                     if (!reply) return done(reply.error());
                     done(sync::MarkerReading{watch->marker()});
                   },
                   [watch](std::span<const Entry> entries) {
                     for (const Entry& entry : entries) watch->observe(entry);
                   }});
}

/// Logs in and asks for the root's marker. A probe goes first, because Contrail's embedded server would walk
/// its whole graph for that search, in the API server's only thread.
inline void read_marker(session::AsyncSession& session, const protocol::MarkerWatch& fresh,
                        const OnMarker& done) {
  const auto on_probe = [&session, fresh, done](const Result<protocol::Reply>& renewal) {
    if (contrail::is_from_embedded_server(renewal)) return done(sync::MarkerReading{.is_embedded = true});
    if (!renewal) return done(renewal.error());
    search_for_marker(session, fresh, done);
  };
  session.open([&session, on_probe, done](const Result<protocol::Reply>& opened) {
    if (!opened) return done(opened.error());
    session.command({protocol::renew_session(), on_probe});
  });
}

}  // namespace ifmap_v1::client
