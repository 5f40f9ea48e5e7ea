#pragma once

#include <filesystem>
#include <vector>

#include "ifmap/cli/destination.hpp"
#include "ifmap/output.hpp"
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
  void warn_if_incomplete(const std::string& source, const Snapshot& snapshot) const;

  /// Writes what `produce` makes of these graphs. If one is a server's and is not proved complete, it leaves
  /// any file alone, and throws Exception afterwards.
  void show(const std::vector<const Snapshot*>& graphs, Destination& destination,
            const std::function<void(std::ostream&)>& produce) const;

  /// The format that the name of `output` stands for, by the last extension that is known. So backup.xml.new
  /// and backup.xml-2 are XML too.
  [[nodiscard]] std::optional<Format> format_by_name() const;
};

inline bool is_url(const std::string& text) { return text.find("://") != std::string::npos; }

}  // namespace ifmap_v1::cli
