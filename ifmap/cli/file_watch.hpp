#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <sys/types.h>

#include "base/time.hpp"
#include "ifmap/snapshot.hpp"

namespace ifmap_v1::cli {

/// Follows a file that is replaced, rewritten or removed, also behind a symbolic link.
class FileWatch {
 public:
  /// Make it before the file is first read.
  explicit FileWatch(std::filesystem::path path) : path_{std::move(path)} {}

  /// If the file has changed, `use` gets what `read` makes of it. If either throws, that is tried again at
  /// later calls, and logged unless it passes at once, as it does with a file that was being written.
  void look(const std::function<Snapshot()>& read, const std::function<void(const Snapshot&)>& use);

 private:
  /// All zeros if there is no such file.
  struct Version {
    dev_t device = 0;
    ino_t inode = 0;
    off_t size = 0;
    std::chrono::nanoseconds changed_at{};

    bool operator==(const Version&) const = default;
  };
  [[nodiscard]] Version version() const;
  void on_failure(const Version& version, const std::string& problem, Duration took);

  std::filesystem::path path_;
  Version used_ = version();

  // Since the last file that was used.
  std::optional<Version> failed_;
  std::size_t failures_ = 0;
  std::string last_problem_;
  TimePoint retry_at_;
};

}  // namespace ifmap_v1::cli
