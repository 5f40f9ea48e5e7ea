#include "ifmap/sync/recent_writes.hpp"

#include <boost/container_hash/hash.hpp>

namespace ifmap_v1::sync {
namespace {

constexpr std::size_t most_recent_writes = 50'000;

/// The same for either order of a link's ends.
std::size_t hash_of_name(const db::Item& item) {
  const auto hash_of = [](const db::NodeId& node) {
    return boost::hash_value(std::tie(node.type, node.name));
  };
  std::size_t hash = hash_of(item.node) + (item.peer ? hash_of(*item.peer) : 0);
  boost::hash_combine(hash, item.metadata.name);
  return hash;
}

}  // namespace

void RecentWrites::add(const db::SyncStage& stage, TimePoint now) {
  forget_old(now);
  const db::Difference pending = stage.pending();
  if (in_order_.size() + pending.added + pending.changed > most_recent_writes) {
    overflowed_at_ = now;
    return;
  }
  for (const db::Item& item : stage.updated_items()) {
    const std::size_t hash = hash_of_name(item);
    hashes_.insert(hash);
    in_order_.push_back({hash, now});
  }
}

void RecentWrites::forget_old(TimePoint now) {
  if (overflowed_at_ <= now - window_) overflowed_at_.reset();
  for (; !in_order_.empty() && in_order_.front().at <= now - window_; in_order_.pop_front())
    hashes_.erase(hashes_.find(in_order_.front().hash));
}

bool RecentWrites::contains(const db::Item& item) const {
  return overflowed_at_ || hashes_.contains(hash_of_name(item));
}

}  // namespace ifmap_v1::sync
