#pragma once

#include <functional>
#include <memory>

#include "ifmap/src/protocol/marker_item.hpp"
#include "ifmap/src/session/async_session.hpp"
#include "ifmap/src/sync/marker_watch.hpp"

namespace ifmap::client {

using OnMarker = std::function<void(const Result<std::optional<Marker>>&)>;

/// Logs in and asks for the root's marker. The answer is empty unless there is a valid one.
inline void read_marker(session::AsyncSession& session, sync::MarkerWatch fresh, OnMarker done) {
  const auto watch = std::make_shared<sync::MarkerWatch>(std::move(fresh));
  session.open([&session, watch, done = std::move(done)](const Result<protocol::Reply>& opened) {
    if (!opened) return done(opened.error());
    session.command({protocol::search(protocol::marker_query(watch->root())),
                     [watch, done](const Result<protocol::Reply>& reply) {
                       reply ? done(watch->marker()) : done(reply.error());
                     },
                     [watch](std::span<const Entry> entries) {
                       for (const Entry& entry : entries) watch->observe(entry);
                     }});
  });
}

}  // namespace ifmap::client
