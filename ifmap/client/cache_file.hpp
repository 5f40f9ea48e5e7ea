#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>

#include "ifmap/db/graph.hpp"
#include "ifmap/result.hpp"
#include "ifmap/sync/evidence/baseline.hpp"

namespace ifmap_v1::client {

/// The last confirmed graph on disk: an XML dump, then a comment with its provenance, and a
/// last one that seals both with a checksum. The copy before it stays beside it as FILE.old.
class CacheFile {
 public:
  using Warn = std::function<void(const std::string&)>;

  /// Throws std::invalid_argument if the file could never be written.
  CacheFile(const std::filesystem::path& path, db::NodeId root);

  struct Loaded {
    sync::Provenance provenance;
    bool is_bare_root = false;
    bool is_previous_copy = false;
    std::chrono::nanoseconds age{};
    bool is_plain_dump = false;
  };

  /// Commits the newest good copy to `graph`, if there is one. A damaged FILE is moved to FILE.damaged.
  std::optional<Loaded> load(db::Graph& graph, const Warn& warn);
  /// Whether load() has found that FILE is no cache. It must then not be saved over.
  [[nodiscard]] bool is_another_file() const { return is_another_file_; }

  /// Writes an XML dump, and returns the provenance of that very graph.
  using WriteGraph = std::function<sync::Provenance(std::ostream&)>;
  /// The file is replaced only once the new one is whole and on the disk. It waits for no other process, and
  /// leaves SIGXFSZ blocked on the calling thread.
  Result<> save(const WriteGraph& write) const;

 private:
  [[nodiscard]] std::filesystem::path beside(const char* suffix) const { return path_.string() + suffix; }
  Result<Loaded> load_one(const std::filesystem::path& file, db::Graph& graph) const;
  void keep_plain_dump(const Warn& warn);
  void leave_alone(const std::string& why, const Warn& warn);
  void write_fresh(const WriteGraph& write) const;

  std::filesystem::path path_;
  db::NodeId root_;
  bool is_another_file_ = false;
};

}  // namespace ifmap_v1::client
