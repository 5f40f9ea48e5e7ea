#include "ifmap/sync/writes.hpp"

#include <functional>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/sync/name_bytes.hpp"

namespace ifmap_v1::sync {
namespace {

Write write_of(const Entry& entry) {
  const db::Metadata& metadata = entry.item.metadata;
  Write write{{entry.item.node, entry.item.peer, {metadata.name, metadata.xml_namespace}}};
  if (write.item.peer && *write.item.peer < write.item.node) std::swap(write.item.node, *write.item.peer);

  const bool is_delete = entry.kind == EntryKind::deleted;
  boost::hash_combine(write.effect, is_delete);
  // The delete of a single value goes by the name, and servers differ in what value they report with it.
  if (is_delete && metadata.cardinality == db::Cardinality::single) return write;
  boost::hash_combine(write.effect, std::hash<std::string>{}(metadata.value.attributes));
  boost::hash_combine(write.effect, std::hash<std::string>{}(metadata.value.content));
  return write;
}

}  // namespace

std::size_t memory_of_a_write(const db::Item& item) { return sizeof(Write) + name_bytes(item); }

void Writes::add(std::span<const Entry> entries) {
  for (const Entry& entry : entries) {
    const bool is_write = entry.kind == EntryKind::updated || entry.kind == EntryKind::deleted;
    if (has_overflowed() || !is_write || protocol::is_marker(entry.item.metadata)) continue;
    memory_ += memory_of_a_write(list_.emplace_back(write_of(entry)).item);
  }
  if (has_overflowed()) list_ = std::vector<Write>{};
}

}  // namespace ifmap_v1::sync
