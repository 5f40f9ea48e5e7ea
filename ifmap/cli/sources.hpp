#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>

#include "ifmap/cli/destination.hpp"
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

  /// By the last extension of `output` that is known, so that backup.xml.new is XML too.
  template <class AnyFormat>
  [[nodiscard]] std::optional<AnyFormat> format_by_name(
      const std::map<std::string, AnyFormat>& extensions) const {
    for (std::filesystem::path name = output.filename(); name.has_extension(); name = name.stem()) {
      const auto known = extensions.find(boost::to_lower_copy(name.extension().string()));
      if (known != extensions.end()) return known->second;
    }
    return std::nullopt;
  }
};

inline bool is_url(const std::string& text) { return text.find("://") != std::string::npos; }

}  // namespace ifmap_v1::cli
