#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <stop_token>

namespace ifmap_v1::cli {

/// Standard output, or a file that is replaced whole or not at all. A new file is for its owner alone, since
/// a graph holds passwords and BGP keys.
class Destination {
 public:
  /// Empty or "-" is standard output. Throws at once if the file cannot be written, not after a long
  /// download.
  explicit Destination(const std::filesystem::path& path = {}, const std::stop_token& interruption = {});
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination();

  [[nodiscard]] bool replaces_a_file() const { return !replaced_.empty(); }

  /// Ends `produce` at the first write that fails, and throws, unless the reader of a pipe has only seen
  /// enough.
  void write(const std::function<void(std::ostream&)>& produce);

 private:
  void sync_directory() const;
  void require(bool succeeded) const;
  void discard() const;

  std::filesystem::path path_;
  std::filesystem::path replaced_;  ///< These two are empty unless it is a plain file.
  std::filesystem::path unfinished_;
  int descriptor_ = -1;
  unsigned mode_ = 0;
  std::optional<std::stop_callback<std::function<void()>>> on_interruption_;
};

}  // namespace ifmap_v1::cli
