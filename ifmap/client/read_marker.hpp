#pragma once

#include <functional>
#include <memory>

#include "ifmap/client/probed_login.hpp"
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

/// Logs in and asks for the root's marker.
inline void read_marker(session::AsyncSession& session, const protocol::MarkerWatch& fresh,
                        const OnMarker& done) {
  log_in_and_probe(session, [&session, fresh, done](const Result<ServerKind>& kind) {
    if (!kind) return done(kind.error());
    if (kind.value() == ServerKind::embedded) return done(sync::MarkerReading{.is_embedded = true});
    search_for_marker(session, fresh, done);
  });
}

}  // namespace ifmap_v1::client
