#pragma once

#include <filesystem>
#include <vector>

#include "ifmap/program/connection.hpp"
#include "ifmap/selector.hpp"
#include "ifmap/snapshot.hpp"

namespace ifmap_v1::cli {

/// What `dump` and `diff` share: how to take a graph once, which part to show, and where.
struct Sources {
  Connection connection;
  FetchOptions fetch;
  Selector selector;
  std::filesystem::path output;

  [[nodiscard]] Snapshot from_files(const std::vector<std::filesystem::path>& files) const;
  /// Warns if the graph is not confirmed.
  [[nodiscard]] Snapshot from_servers(ClientOptions client, const std::stop_token& interruption) const;
};

inline bool is_url(const std::string& text) { return text.find("://") != std::string::npos; }

/// For a server, so it refuses JSON. `verb` is what the command would do with it.
Snapshot read_xml_dump(const std::filesystem::path& file, const Connection& connection,
                       const std::string& verb);

void warn_if_incomplete(const std::string& source, const Snapshot& snapshot);

}  // namespace ifmap_v1::cli
