#pragma once

#include <algorithm>
#include <ostream>
#include <string>
#include <vector>

#include "ifmap/db/stage.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::db {

inline std::ostream& operator<<(std::ostream& out, const Item& item) {
  return out << to_string(item.node) << (item.peer ? " - " + to_string(*item.peer) : "") << " "
             << item.metadata.name << item.metadata.value.attributes << "=" << item.metadata.value.content;
}

inline std::ostream& operator<<(std::ostream& out, const Counts& counts) {
  return out << counts.nodes << " nodes, " << counts.properties << " properties, " << counts.links
             << " links";
}

inline std::ostream& operator<<(std::ostream& out, const Difference& difference) {
  return out << "+" << difference.added << " ~" << difference.changed << " -" << difference.deleted;
}

}  // namespace ifmap_v1::db

namespace ifmap_v1::test {

using Items = std::vector<db::Item>;

inline db::Item property(std::string_view node, std::string name, std::string_view text = {}) {
  return {parse_node(node), std::nullopt, contrail_metadata(std::move(name), text)};
}

inline db::Item link(std::string_view from, std::string_view to, std::string name,
                     std::string_view text = {}) {
  return {parse_node(from), parse_node(to), contrail_metadata(std::move(name), text)};
}

inline db::Item id_perms(std::string_view node, db::Uuid uuid) {
  return {parse_node(node), std::nullopt,
          parse_metadata("<contrail:id-perms><uuid><uuid-mslong>" + std::to_string(uuid.high) +
                         "</uuid-mslong><uuid-lslong>" + std::to_string(uuid.low) +
                         "</uuid-lslong></uuid><enable>true</enable></contrail:id-perms>")};
}

inline db::Item in_bag(db::Item item) {
  item.metadata.cardinality = db::Cardinality::multi;
  return item;
}

/// In one order, with each link's ends in one order, so that equal sets compare equal.
inline Items sorted(Items items) {
  for (db::Item& item : items) {
    if (item.peer && *item.peer < item.node) std::swap(item.node, *item.peer);
  }
  std::ranges::sort(items);
  return items;
}

inline Items contents(const db::Graph& graph) {
  Items items;
  graph.read().for_each_item([&](const db::Item& item) { items.push_back(item); });
  return sorted(std::move(items));
}

/// Unlike contents(), with local items.
inline Items items_of(const auto& nodes, const auto& links) {
  Items items;
  for (const db::Node node : nodes) {
    for (const db::Metadata& metadata : node.properties()) items.push_back({node.id(), {}, metadata});
  }
  for (const db::Link each : links) {
    for (const db::Metadata& metadata : each.data())
      items.push_back({each.id().ends[0], each.id().ends[1], metadata});
  }
  return sorted(std::move(items));
}

/// Makes the graph hold exactly `items`, as a new session would.
inline db::Difference resync(db::Graph& graph, const Items& items) {
  db::Stage stage{graph};
  for (const db::Item& item : items) stage.update(item);
  return stage.commit();
}

}  // namespace ifmap_v1::test
