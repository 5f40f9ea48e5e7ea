#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "ifmap/db/graph.hpp"
#include "ifmap/options.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1 {

/// A graph of its own, taken once from a server or from files.
struct Snapshot {
  db::Graph graph;
  db::NodeId root = config_root();
  std::string server = {};  ///< Empty if it came from files.
  std::optional<Marker> marker = {};
  bool complete = false;    ///< Whether it was confirmed. If not, it may be any part of the real graph.
  std::string reason = {};  ///< Why it is not complete.
  bool from_json = false;  ///< It was read from a JSON dump, so its namespaces and cardinalities are guesses.
  std::vector<std::string> warnings = {};  ///< What else the user should know, such as what was skipped.
  std::string ground = {};                 ///< What confirmed a server's graph, as in Status::reason.
};

/// Called on the reading thread, many times a second.
using OnProgress = std::function<void(const Progress&)>;

struct FetchOptions {
  /// Keep trying until a server is confirmed. Otherwise each server is tried once.
  bool require_complete = false;
  /// For the whole call.
  std::optional<std::chrono::milliseconds> timeout = {};
  OnProgress on_progress = {};
  /// A request to stop ends the sessions, and makes the call fail.
  std::stop_token stop = {};
};

struct ReadOptions {
  db::NodeId root = config_root();
  OnProgress on_progress = {};
  /// For XML. A file has an end, so only the size of an item and the nesting depth are limited.
  Limits limits = {};
};

/// Takes the graph from a server, on the calling thread. Without proof that the graph is complete it fails
/// with Cause::not_confirmed, unless the mode is EndOfRib::none. Bad options throw std::invalid_argument.
Result<Snapshot> fetch(const ClientOptions& client, const FetchOptions& options = {});

/// Applies XML dumps or saved poll results, in order, to an empty graph. It is complete if that leaves a
/// marker on the root, and matches the digest in that or, if there is none, has a link at the root. A JSON or
/// NDJSON dump must be the only file. "-" is standard input. An error names the file and the line.
Result<Snapshot> read_files(const std::vector<std::filesystem::path>& files, const ReadOptions& options = {});

/// Of all that its root reaches, which is what a subscriber would get. Throws std::invalid_argument for a
/// JSON dump.
db::Digest digest_of(const Snapshot& snapshot);

}  // namespace ifmap_v1
