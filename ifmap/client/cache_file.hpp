#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>

#include "ifmap/client/journal.hpp"
#include "ifmap/db/graph.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1::client {

/// A graph on disk: an XML dump, then comments with its provenance, and a last one that seals all with a
/// checksum. The copy before it stays beside it as FILE.old, and the commits since are in FILE.journal.
class CacheFile {
 public:
  using Warn = std::function<void(const std::string&)>;

  /// Throws std::invalid_argument if the file could never be written.
  CacheFile(const std::filesystem::path& path, db::NodeId root);

  struct Loaded {
    sync::Provenance provenance;
    bool is_bare_root = false;
    bool needs_a_save = false;  ///< FILE alone does not hold it.
    std::chrono::nanoseconds age{};
    bool is_plain_dump = false;
    std::uint64_t commit = 0;
  };

  /// Commits the newest good copy to `graph`, if there is one. A damaged FILE is moved to FILE.damaged.
  std::optional<Loaded> load(db::Graph& graph, const Warn& warn);
  /// Whether load() has found that FILE is no cache. It must then not be saved over.
  [[nodiscard]] bool is_another_file() const { return is_another_file_; }

  /// Writes an XML dump, and returns the provenance and the number of that very commit.
  using WriteGraph = std::function<std::pair<sync::Provenance, std::uint64_t>(std::ostream&)>;
  /// The file is replaced only once the new one is whole and on the disk. It waits for no other process, and
  /// leaves SIGXFSZ blocked on the calling thread.
  Result<> save(const WriteGraph& write);

  [[nodiscard]] Journal& journal() { return journal_; }

 private:
  [[nodiscard]] std::filesystem::path beside(const char* suffix) const { return path_.string() + suffix; }
  Result<Loaded> load_one(const std::filesystem::path& file, db::Graph& graph);
  void keep_plain_dump(const Warn& warn);
  void leave_alone(const std::string& why, const Warn& warn);
  void write_fresh(const WriteGraph& write, Save& save) const;

  std::filesystem::path path_;
  db::NodeId root_;
  Journal journal_;
  bool is_another_file_ = false;
};

}  // namespace ifmap_v1::client
