#include "ifmap/client/publishers.hpp"

#include <boost/container_hash/hash.hpp>

#include "base/escape.hpp"
#include "ifmap/protocol/marker_item.hpp"

namespace ifmap_v1::client {
namespace {

std::size_t hash_of_end(const db::NodeId& node) { return boost::hash_value(std::tie(node.type, node.name)); }

/// The same for either order of a link's ends.
std::size_t hash_of_place(const db::Item& item) {
  std::size_t hash = hash_of_end(item.node) + (item.peer ? hash_of_end(*item.peer) : 0);
  boost::hash_combine(hash, item.metadata.name);
  return hash;
}

}  // namespace

void Publishers::note(std::span<const Entry> entries) {
  constexpr std::size_t most_others = 10'000;
  for (const Entry& entry : entries) {
    if (entry.kind == EntryKind::notified || protocol::is_marker(entry.item.metadata)) continue;
    const bool is_write = entry.kind != EntryKind::deleted;
    if (is_write && usual_.empty()) usual_ = entry.publisher_id;
    if (is_write && !usual_.empty() && entry.publisher_id == usual_) {
      if (!others_.empty()) others_.erase(hash_of_place(entry.item));
    } else if (others_.size() < most_others) {
      others_[hash_of_place(entry.item)] = printable(entry.publisher_id);
    } else if (is_write) {
      has_gaps_ = true;
    }
  }
}

std::string Publishers::of_written(const db::Item& item) const {
  const auto found = others_.find(hash_of_place(item));
  if (found != others_.end()) return found->second;
  return has_gaps_ ? "" : printable(usual_);
}

std::string Publishers::of_deleted(const db::Item& item) const {
  const auto found = others_.find(hash_of_place(item));
  return found == others_.end() ? "" : found->second;
}

}  // namespace ifmap_v1::client
