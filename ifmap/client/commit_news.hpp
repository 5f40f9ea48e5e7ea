#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "db/internal/pinned.hpp"
#include "ifmap/client/publishers.hpp"
#include "ifmap/db/stage.hpp"
#include "ifmap/status.hpp"

namespace ifmap_v1 {

/// A state of a client's graph, with what it was committed under.
struct Edition {
  db::Pinned graph;
  db::NodeId root;
  std::optional<Marker> marker = {};
  std::optional<Ground> ground = {};  ///< Nothing until a server has confirmed a graph.
  std::uint64_t changes = 0;    ///< The items that all commits up to this one have changed, and the releases.
  bool may_be_cut_off = false;  ///< At its server's limit on depth, although it has a marker.
  bool is_an_exact_cache = false;  ///< No server has confirmed it, but its cache has missed no commit.
  std::uint64_t number = 0;        ///< Of the commits since the start.
};

/// As Edition::changes.
inline std::uint64_t changes_in(const Counters& counters) {
  return counters.committed.added + counters.committed.changed + counters.committed.deleted +
         counters.releases;
}

namespace client {

/// One commit. Its difference may be empty, as when only the marker is new.
struct CommitNews {
  db::Pinned before;
  Edition after;
  db::Difference difference = {};
  std::chrono::system_clock::time_point at = {};
  std::string server = {};
  Publishers publishers = {};
};

}  // namespace client
}  // namespace ifmap_v1
