#include "ifmap/protocol/marker_watch.hpp"

#include "base/time.hpp"
#include "ifmap/protocol/marker_item.hpp"

namespace ifmap_v1::protocol {

void MarkerWatch::observe(const Entry& entry) {
  if (entry.kind == EntryKind::notified || entry.item.peer || entry.item.node != root_) return;
  if (is_id_perms(entry.item.metadata)) observe_id_perms(entry);
  if (is_marker(entry.item.metadata)) observe_marker(entry);
}

void MarkerWatch::observe_id_perms(const Entry& entry) {
  if (entry.kind == EntryKind::deleted) {
    root_came_last_ = true;
    root_written_at_.reset();
    ++purges_;
    return;
  }
  // Neither the same write told again, nor one that was published together with the marker, comes after it.
  if (entry.kind == EntryKind::updated && entry.timestamp != root_written_at_ &&
      entry.timestamp != marked_at_)
    root_came_last_ = true;
  root_written_at_ = entry.timestamp;
}

void MarkerWatch::observe_marker(const Entry& entry) {
  if (entry.kind == EntryKind::deleted) {
    standing_ = Standing::withdrawn;
    marked_at_.reset();
    return;
  }
  const Result<Marker> marker = read_marker(entry.item.metadata);
  standing_ = marker ? Standing::valid : Standing::unreadable;
  if (marker) {
    marker_ = marker.value();
    is_proof_ = protocol::is_proof(entry.item.metadata);
  } else {
    why_unreadable_ = marker.error().message;
  }
  // Within the second of a purge, or of the root, a new marker can have the old one's timestamp.
  const bool is_told_again =
      entry.timestamp == marked_at_ && root_written_at_ && root_written_at_ != marked_at_;
  if (entry.kind == EntryKind::updated && !is_told_again) root_came_last_ = false;
  marked_at_ = entry.timestamp;
}

void MarkerWatch::stop_expecting() {
  if (is_expected()) standing_ = Standing::absent;
}

std::optional<bool> MarkerWatch::is_outdated_by_order() const {
  if (root_came_last_ || !last_look_) return root_came_last_;
  const bool is_same_marker = marked_at_ && marked_at_ == last_look_->marked_at;
  const bool is_same_root = root_written_at_ == last_look_->root_written_at;
  if (is_same_root) return is_same_marker && last_look_->was_outdated;
  // Where stamps are whole seconds, a reload within the second of the old marker looks like the same marker.
  if (is_same_marker) return root_written_at_ != marked_at_;
  return std::nullopt;
}

MarkerWatch::Standing MarkerWatch::standing() const {
  if (standing_ != Standing::valid || (relies_on_digests_ && marker_.digest)) return standing_;
  const bool is_older_than_root = marked_at_ && root_written_at_ && *marked_at_ < *root_written_at_;
  return is_outdated_by_order().value_or(is_older_than_root) ? Standing::outdated : Standing::valid;
}

std::optional<Marker> MarkerWatch::marker() const {
  if (standing() != Standing::valid) return std::nullopt;
  return marker_;
}

std::string MarkerWatch::objection() const {
  switch (standing()) {
    case Standing::absent: return "no end-of-RIB marker";
    case Standing::withdrawn: return "the end-of-RIB marker was withdrawn";
    case Standing::unreadable: return why_unreadable_;
    case Standing::valid: return {};
    case Standing::outdated: break;
  }
  std::string text = "the end-of-RIB marker is older than the last reload";
  if (!root_came_last_ && marked_at_ && root_written_at_ && *marked_at_ < *root_written_at_) {
    text += ", by the server's timestamps: it was set at " + in_utc(*marked_at_) +
            " and the root written at " + in_utc(*root_written_at_);
  }
  return text;
}

}  // namespace ifmap_v1::protocol
