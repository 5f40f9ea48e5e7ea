#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ifmap/entry.hpp"
#include "ifmap/marker.hpp"

namespace ifmap::sync {

/// Follows the end-of-RIB marker through a server's entries, and says whether it can be believed.
class MarkerWatch {
 public:
  enum class Standing : std::uint8_t {
    absent,
    valid,
    withdrawn,  ///< Its publisher took it back while we were listening.
    outdated,   ///< Contrail has purged or rewritten the root since it was set. Its purge spares others'
                ///< markers.
    unreadable,
  };

  /// A purge that spares the marker leaves no newer id-perms to outdate it, and shows only in their going. So
  /// `history` is what history() gave at the last look at this server.
  explicit MarkerWatch(db::NodeId root, std::optional<Timestamp> history = {})
      : root_{std::move(root)}, marked_beside_id_perms_{history} {}
  [[nodiscard]] std::optional<Timestamp> history() const {
    return root_written_at_ ? marked_at_ : marked_beside_id_perms_;
  }

  void observe(const Entry& entry);

  [[nodiscard]] Standing standing() const;
  /// Only a valid one.
  [[nodiscard]] std::optional<Marker> marker() const;
  /// Whether the last one had, valid or not.
  [[nodiscard]] bool has_generation() const { return marker_.generation.has_value(); }
  /// Why there is no valid one, for people.
  [[nodiscard]] std::string_view objection() const;

  [[nodiscard]] const db::NodeId& root() const { return root_; }
  [[nodiscard]] std::optional<Timestamp> marked_at() const { return marked_at_; }
  /// How often the root's id-perms have been deleted, which only a purge or an edit of the root does.
  [[nodiscard]] std::uint64_t purges() const { return purges_; }

 private:
  db::NodeId root_;
  std::optional<Timestamp> marked_beside_id_perms_;
  Standing standing_ = Standing::absent;
  Marker marker_;
  std::optional<Timestamp> marked_at_;
  std::optional<Timestamp> root_written_at_;
  std::uint64_t purges_ = 0;
};

}  // namespace ifmap::sync
