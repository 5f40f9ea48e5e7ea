#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>

#include "ifmap/client/journal_format.hpp"
#include "ifmap/client/open_file.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1::client {

/// Names one save of a cache, so that a journal is replayed only onto the graph that it goes on from.
struct Save {
  std::string id = {};
  std::string previous = {};  ///< A kill may come before its own journal has replaced that of this one.
  std::uint64_t commit = 0;
};

/// The commits since a cache was last saved. One thread may record while another saves.
///
/// A record is written but not flushed, so it outlasts the process and may not outlast the machine. So a
/// journal proves that the cache has missed nothing only if it was closed, or was opened since the last boot.
class Journal {
 public:
  explicit Journal(std::filesystem::path path) : path_{std::move(path)} {}

  struct Replayed {
    std::uint64_t commit = 0;
    std::optional<std::filesystem::file_time_type> changed_at = {};  ///< Nothing if it has added nothing.
  };
  /// Brings what `save` holds up to date, or else marks its provenance as behind.
  Replayed replay(const Save& save, db::Stage& stage, sync::Provenance& provenance);

  /// Opens it now, and not at the first write. Throws std::invalid_argument if it exists and cannot be had.
  void claim();
  /// Whether it has missed no commit since a save.
  [[nodiscard]] bool is_whole() const;
  /// After a failure it says on the disk that it is behind, and at which marker, until the next save.
  Result<> record(std::string_view bytes, const std::optional<Marker>& marker);

  // The first comes before the graph is read for a save, and one of the others after that. These two throw
  // std::system_error.
  /// Returns Save::previous.
  std::string begin_save();
  void end_save(const Save& save);
  void abandon_save();

  void close();

 private:
  void open();
  void fall_behind(const std::optional<Marker>& marker);

  std::filesystem::path path_;
  mutable std::mutex mutex_;
  std::optional<OpenFile> file_;  ///< Locked, from the first write on.
  std::string follows_;           ///< Empty unless it is whole.
  std::string followed_;          ///< Before it fell behind.
  std::size_t size_ = 0;
  std::filesystem::file_time_type replayed_version_;
  std::optional<std::string> recorded_during_the_save_;
};

}  // namespace ifmap_v1::client
