#include "ifmap/src/sync/marker_watch.hpp"

#include "ifmap/src/protocol/marker_item.hpp"

namespace ifmap::sync {

void MarkerWatch::observe(const Entry& entry) {
  if (entry.kind == EntryKind::notified || entry.item.peer || entry.item.node != root_) return;
  const bool is_delete = entry.kind == EntryKind::deleted;
  const db::Metadata& metadata = entry.item.metadata;

  if (protocol::is_id_perms(metadata)) {
    if (is_delete) marked_beside_id_perms_ = history();
    root_written_at_ = is_delete ? std::nullopt : entry.timestamp;
    if (is_delete) ++purges_;
    // Some servers stamp whole seconds, so the times alone would miss a purge right after the marker.
    if (is_delete && standing_ == Standing::valid) standing_ = Standing::outdated;
  } else if (protocol::is_marker(metadata) && is_delete) {
    standing_ = Standing::withdrawn;
  } else if (protocol::is_marker(metadata)) {
    const Result<Marker> marker = protocol::read_marker(metadata);
    standing_ = marker ? Standing::valid : Standing::unreadable;
    if (marker) marker_ = marker.value();
    marked_at_ = entry.timestamp;
    if (entry.kind == EntryKind::updated)
      marked_beside_id_perms_.reset();  // Set anew, if within the same second.
  }
}

MarkerWatch::Standing MarkerWatch::standing() const {
  const bool is_older_than_root = marked_at_ && root_written_at_ && *marked_at_ < *root_written_at_;
  const bool has_outlived_root = marked_at_ && !root_written_at_ && marked_at_ == marked_beside_id_perms_;
  return standing_ == Standing::valid && (is_older_than_root || has_outlived_root) ? Standing::outdated
                                                                                   : standing_;
}

std::optional<Marker> MarkerWatch::marker() const {
  if (standing() != Standing::valid) return std::nullopt;
  return marker_;
}

std::string_view MarkerWatch::objection() const {
  switch (standing()) {
    case Standing::absent: return "no end-of-RIB marker";
    case Standing::withdrawn: return "the end-of-RIB marker was withdrawn";
    case Standing::outdated: return "the end-of-RIB marker is older than the last reload";
    case Standing::unreadable: return "the end-of-RIB marker's generation is not a number";
    case Standing::valid: break;
  }
  return {};
}

}  // namespace ifmap::sync
