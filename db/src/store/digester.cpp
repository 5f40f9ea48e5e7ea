#include "db/src/store/digester.hpp"

#include <algorithm>
#include <future>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "db/src/store/packed.hpp"
#include "db/src/store/second_thread.hpp"

namespace ifmap_v1::db {
namespace {

Digest digest_of_slots(const Store& store, Slot first, Slot end) {
  constexpr Slot group = 32;
  Digester digester;
  Digest digest;
  for (Slot item = first; item < end; ++item) {
    if (item % group == 0) store.prefetch(item, std::min(item + group, end));
    if (store.has_remote_item(item)) digest += digester.of(store, item);
  }
  return digest;
}

}  // namespace

Digest Digester::of(const Item& item) {
  return of(key_of(item), item.metadata.cardinality, pack(item.metadata.value, value_));
}

Digest Digester::of(const Store& store, Slot item) {
  const ItemKey key = store.item_key(item);
  if (!store.is_bag(item)) {
    store.read_value(item, value_);
    return of(key, Cardinality::single, value_);
  }
  Digest digest;
  store.for_each_in_bag(item, [&](std::string_view packed, std::int64_t count) {
    digest.sum += of(key, Cardinality::multi, packed).sum * static_cast<std::uint64_t>(count);
  });
  return digest;
}

Digest Digester::of(const ItemKey& key, Cardinality cardinality, std::string_view packed) {
  NodeKey first = key.node;
  NodeKey second = key.peer.value_or(NodeKey{});
  if (key.peer && second < first) std::swap(first, second);
  const std::string_view kind = cardinality == Cardinality::single ? "singleValue" : "multiValue";
  const auto [attributes, content] = halves_of(packed);

  record_.clear();
  for (const std::string_view field : {first.type, first.name, second.type, second.name, key.xml_namespace,
                                       key.name, kind, attributes, content}) {
    record_ += field;
    record_ += '\0';
  }
  return {XXH64(record_.data(), record_.size(), 0)};
}

Digest digest_of(const Store& store) {
  if (const std::optional<Digest> known = store.known_digest()) return *known;
  const Slot end = store.item_slots();
  std::future<Digest> second_half =
      std::async(second_thread_if_large(end), digest_of_slots, std::cref(store), end / 2, end);
  Digest digest = digest_of_slots(store, 0, end / 2);
  return digest += second_half.get();
}

}  // namespace ifmap_v1::db
