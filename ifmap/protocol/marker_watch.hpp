#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ifmap/entry.hpp"
#include "ifmap/marker.hpp"

namespace ifmap_v1::protocol {

/// Follows the end-of-RIB marker through a server's entries, and says whether it can be believed.
///
/// A marker is outdated once the root's id-perms have been rewritten or deleted after it. A server's clock
/// can step, so timestamps are the last resort. Live entries go by their order, and a snapshot by which of
/// the two has changed since the last look at that server.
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

  /// What a server showed. The timestamps only tell one write from another.
  struct Look {
    std::optional<Timestamp> marked_at;
    std::optional<Timestamp> root_written_at;
    bool was_outdated = false;
  };

  /// `last_look` is what look() gave when this server was last seen.
  explicit MarkerWatch(db::NodeId root, const std::optional<Look>& last_look = {})
      : root_{std::move(root)}, last_look_{last_look} {}
  [[nodiscard]] Look look() const { return {marked_at_, root_written_at_, standing() == Standing::outdated}; }

  /// For a caller that checks digests, which are better evidence: a marker that has one is never outdated.
  void rely_on_digests() { relies_on_digests_ = true; }

  void observe(const Entry& entry);
  /// From now on a marker that was withdrawn, or is unreadable, counts as absent.
  void stop_expecting();

  [[nodiscard]] Standing standing() const;
  /// Whoever withdraws a marker, or garbles one, knows of markers and will set it again.
  [[nodiscard]] bool is_expected() const {
    return standing_ == Standing::withdrawn || standing_ == Standing::unreadable;
  }
  /// Only a valid one.
  [[nodiscard]] std::optional<Marker> marker() const;
  /// The last one that could be read, valid or not.
  [[nodiscard]] const Marker& last() const { return marker_; }
  /// Whether that one is a dump's proof_item(), which no server had.
  [[nodiscard]] bool is_proof() const { return is_proof_; }
  /// Why there is no valid one, for people.
  [[nodiscard]] std::string objection() const;

  [[nodiscard]] const db::NodeId& root() const { return root_; }
  [[nodiscard]] std::optional<Timestamp> marked_at() const { return marked_at_; }
  /// How often the root's id-perms have been deleted, which only a purge or an edit of the root does.
  [[nodiscard]] std::uint64_t purges() const { return purges_; }

 private:
  void observe_id_perms(const Entry& entry);
  void observe_marker(const Entry& entry);
  /// Nothing if only the timestamps can tell.
  [[nodiscard]] std::optional<bool> is_outdated_by_order() const;

  db::NodeId root_;
  std::optional<Look> last_look_;
  Standing standing_ = Standing::absent;  ///< Never `outdated`.
  Marker marker_;
  bool is_proof_ = false;
  std::string why_unreadable_;
  bool relies_on_digests_ = false;
  std::optional<Timestamp> marked_at_;
  std::optional<Timestamp> root_written_at_;
  std::optional<bool> root_came_last_;  ///< Nothing until either has come live.
  std::uint64_t purges_ = 0;
};

}  // namespace ifmap_v1::protocol
