#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include <sys/stat.h>

#include "base/http/descriptor.hpp"

namespace ifmap_v1::introspection {

/// A daemon's listening socket in its runtime directory, which only its owner and root can use. The file is
/// `NAME.sock`, or `NAME-2.sock` and so on while other daemons have those. It is removed at the end.
class OwnerSocket {
 public:
  /// Throws std::runtime_error, which says why there can be none.
  explicit OwnerSocket(std::string_view name);
  OwnerSocket(const OwnerSocket&) = delete;
  OwnerSocket& operator=(const OwnerSocket&) = delete;
  ~OwnerSocket();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const http::Descriptor& descriptor() const { return descriptor_.value(); }

 private:
  std::filesystem::path path_;
  std::optional<http::Descriptor> descriptor_;
  std::optional<ino_t> inode_;
};

}  // namespace ifmap_v1::introspection
