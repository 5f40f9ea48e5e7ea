#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "ifmap/relay/src/journal.hpp"

namespace ifmap_v1::relay {

/// Files that belong together, such as a certificate and its key, and that may be replaced at any time.
class WatchedFiles {
 public:
  using Texts = std::vector<std::string>;

  /// `use` gets their texts, in order and empty for an empty path. If they are unusable, it must change
  /// nothing and throw std::invalid_argument. The first time, that is thrown from here.
  WatchedFiles(std::vector<std::filesystem::path> paths, std::function<void(const Texts&)> use,
               Journal& journal);

  /// Uses them again if they have changed. Each new problem is logged once.
  void check();

 private:
  void load();
  [[nodiscard]] std::string names() const;

  std::vector<std::filesystem::path> paths_;
  std::function<void(const Texts&)> use_;
  Journal* journal_;
  Texts in_use_;
  std::string problem_;
};

}  // namespace ifmap_v1::relay
