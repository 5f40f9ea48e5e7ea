#pragma once

#include <any>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Certificates, keys and secrets are replaced while a program runs, by tools that do not tell it.
namespace ifmap_v1 {

using Paths = std::vector<std::filesystem::path>;

/// A plain file can, and a pipe cannot.
bool can_be_read_again(const std::filesystem::path& path);

/// For a message, such as "cert.pem, key.pem". Empty paths are left out.
std::string names_of(const Paths& paths);

/// A line for the log: files have been read again, or cannot be used.
struct FileNews {
  bool is_problem = false;
  std::string text;

  auto operator<=>(const FileNews&) const = default;
};

/// Rotating<Contents>, for contents of any type.
class RotatingFiles {
 public:
  RotatingFiles(Paths paths, std::function<std::any()> read);

  [[nodiscard]] std::any current() const;
  [[nodiscard]] std::optional<FileNews> check() const;

  /// Checks all that this process has. With `repeats`, each has something to say, even if it is not new.
  static std::vector<FileNews> check_all(bool repeats);

 private:
  class State;
  std::shared_ptr<State> state_;
};

/// What has been made of files that belong together, such as a certificate and its key. While they are
/// unusable, as they are when half written, the last good contents stay in use. A pipe is read only once.
///
/// Copies share the contents, and any thread may use them.
template <class Contents>
class Rotating {
 public:
  /// Empty paths are ignored. `read` throws std::invalid_argument if the files are unusable. The first time,
  /// that is thrown from here.
  Rotating(Paths paths, std::function<Contents()> read) : files_{std::move(paths), std::move(read)} {}

  /// Reads the files again if they have changed.
  [[nodiscard]] Contents current() const { return std::any_cast<Contents>(files_.current()); }
  /// The same, for whoever has a log. Each piece of news is given once.
  [[nodiscard]] std::optional<FileNews> check() const { return files_.check(); }

 private:
  RotatingFiles files_;
};

}  // namespace ifmap_v1
