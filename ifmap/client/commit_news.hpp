#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "db/internal/pinned.hpp"
#include "ifmap/client/publishers.hpp"
#include "ifmap/db/stage.hpp"

namespace ifmap_v1 {

/// A state of a client's graph, with what it was committed under.
struct Edition {
  db::Pinned graph;
  db::NodeId root;
  std::optional<Marker> marker = {};
  bool is_cached = false;       ///< No server has confirmed it yet.
  std::uint64_t changes = 0;    ///< The items that all commits up to this one have changed, and the releases.
  bool may_be_cut_off = false;  ///< At its server's limit on depth, although it has a marker.
};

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
