#pragma once

#include <filesystem>
#include <tuple>
#include <utility>

#include <sys/stat.h>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::cli {

/// Notices that a file has been replaced, rewritten or removed, also behind a symbolic link.
class FileWatch {
 public:
  /// Make it before the file is first read.
  explicit FileWatch(std::filesystem::path path) : path_{std::move(path)} {}

  /// True once for each change, when the file has stayed the same from one call to the next. So one that is
  /// being written is usually not read until it is whole.
  bool has_changed() {
    const Look now = look();
    return std::exchange(last_, now) == now && std::exchange(reported_, now) != now;
  }

 private:
  using Look = std::tuple<dev_t, ino_t, off_t, time_t, long>;

  /// All zeros if there is no such file.
  [[nodiscard]] Look look() const {
    struct stat file{};
    stat(path_.c_str(), &file);
    return {file.st_dev, file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
  }

  std::filesystem::path path_;
  Look last_ = look();
  Look reported_ = last_;
};

}  // namespace ifmap_v1::cli
