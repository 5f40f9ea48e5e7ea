#include "db/src/store/keys.hpp"

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ifmap_v1::db {

ItemKey key_of(const Item& item) {
  ItemKey key{key_of(item.node), std::nullopt, item.metadata.name, item.metadata.xml_namespace};
  if (item.peer) key.peer = key_of(*item.peer);
  return key;
}

Item name_of(const ItemKey& key) {
  Item item{id_of(key.node), std::nullopt, {std::string{key.name}, std::string{key.xml_namespace}}};
  if (key.peer) item.peer = id_of(*key.peer);
  return item;
}

LinkId link_id(const ItemKey& key) {
  const NodeKey peer = key.peer.value_or(key.node);
  const auto [first, second] = std::minmax(key.node, peer);
  return {std::string{key.name}, {id_of(first), id_of(second)}, std::string{key.xml_namespace}};
}

Hash hash_of(std::string_view name, std::string_view kind) {
  return static_cast<Hash>(
      XXH3_64bits_withSeed(name.data(), name.size(), XXH3_64bits(kind.data(), kind.size())));
}

Hash hash_of(Uuid uuid) { return static_cast<Hash>(XXH3_64bits(&uuid, sizeof uuid)); }

std::uint64_t scrambled(std::uint64_t number) { return XXH3_64bits(&number, sizeof number); }

}  // namespace ifmap_v1::db
