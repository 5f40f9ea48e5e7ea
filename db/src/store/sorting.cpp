#include "db/src/store/sorting.hpp"

#include <algorithm>
#include <map>

namespace ifmap_v1::db {
namespace {

/// Eight bytes of a name as a number that sorts like them.
std::uint64_t word_at(std::string_view name, std::size_t offset) {
  std::uint64_t word = 0;
  for (std::size_t at = offset; at < offset + sizeof word; ++at)
    word = (word << 8U) | (at < name.size() ? static_cast<unsigned char>(name[at]) : 0U);
  return word;
}

struct Named {
  std::string_view name;
  Slot node;
  std::uint64_t word = 0;
};

/// Comparing names would fetch each from memory some twenty times. This sorts by eight bytes of them at a
/// time.
void sort_by_name(std::span<Named> all) {
  std::vector<std::pair<std::span<Named>, std::size_t>> unsorted{{all, 0}};
  while (!unsorted.empty()) {
    const auto [range, offset] = unsorted.back();
    unsorted.pop_back();
    if (range.size() <= 16 || offset >= 256) {
      std::ranges::sort(range, {}, &Named::name);
      continue;
    }
    for (Named& each : range) each.word = word_at(each.name, offset);
    if (!std::ranges::is_sorted(range, {}, &Named::word)) std::ranges::sort(range, {}, &Named::word);
    for (auto first = range.begin(); first != range.end();) {
      const auto last =
          std::find_if(first, range.end(), [&](const Named& each) { return each.word != first->word; });
      if (last - first > 1) unsorted.emplace_back(std::span{first, last}, offset + sizeof first->word);
      first = last;
    }
  }
}

}  // namespace

std::vector<Slot> sort_nodes(const Store& store) {
  std::map<std::string, std::vector<Named>, std::less<>> by_type;
  const TypeCounts counts = store.counts_by_type();
  for (const auto& [type, count] : counts.nodes) by_type[type].reserve(count);
  store.for_each_node([&](Slot node) {
    const auto [type, name] = store.node_key(node);
    by_type.find(type)->second.push_back({name, node});
  });
  std::vector<Slot> nodes;
  nodes.reserve(store.counts().nodes);
  for (auto& [type, named] : by_type) {
    sort_by_name(named);
    for (const Named& each : std::exchange(named, {})) nodes.push_back(each.node);
  }
  return nodes;
}

std::vector<UuidEntry> sort_uuids(const Store& store) {
  std::vector<UuidEntry> uuids;
  uuids.reserve(store.counts().nodes);
  store.for_each_item([&](Slot item) {
    if (const std::optional<Uuid> uuid = store.uuid_of(item))
      uuids.push_back({.hash = hash_of(*uuid), .item = item});
  });
  std::ranges::sort(uuids);
  return uuids;
}

std::vector<Slot> sorted_nodes(const Store& store) {
  std::vector<Slot> nodes;
  nodes.reserve(store.counts().nodes);
  store.scan_by_name({}, [&](Slot node) {
    nodes.push_back(node);
    return true;
  });
  return nodes;
}

std::vector<Slot> sorted_links(const Store& store) {
  // Comparing the ends' ranks is far cheaper than comparing their names again for every link.
  const std::vector<Slot> nodes = sorted_nodes(store);
  std::vector<Slot> rank(nodes.empty() ? 0 : std::ranges::max(nodes) + 1);
  for (Slot position = 0; position < nodes.size(); ++position) rank[nodes[position]] = position;

  using Ranked = std::pair<std::uint64_t, Slot>;
  std::map<std::string_view, std::vector<Ranked>> by_type;
  store.for_each_item([&](Slot item) {
    if (!store.is_link(item)) return;
    const auto [first, second] = std::minmax(rank[store.ends(item)[0]], rank[store.ends(item)[1]]);
    by_type[store.item_name(item)].emplace_back((std::uint64_t{first} << 32U) | second, item);
  });
  std::vector<Slot> links;
  links.reserve(store.counts().links);
  for (auto& [type, ranked] : by_type) {
    std::ranges::sort(ranked, [&](const Ranked& a, const Ranked& b) {
      if (a.first != b.first) return a.first < b.first;
      return store.item_key(a.second).xml_namespace < store.item_key(b.second).xml_namespace;
    });
    for (const auto& [ends, link] : ranked) links.push_back(link);
  }
  return links;
}

}  // namespace ifmap_v1::db
