#include "ifmap/publisher/desired_graph.hpp"

#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/metadata.hpp"
#include "ifmap/protocol/over_limit.hpp"
#include "ifmap/publisher/item_sizes.hpp"

namespace ifmap_v1::publisher {
namespace {

/// The digest must be of the values as subscribers will read them. Throws std::invalid_argument.
db::Item as_published(const db::Item& item) {
  try {
    if (protocol::is_marker(item.metadata))
      throw std::invalid_argument{"the publisher sets the marker itself"};
    return protocol::in_canonical_form(item);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument{
        fmt::format("cannot publish {}: {}", protocol::describe(item), printable(error.what()))};
  }
}

/// Equal for two values if deleting one takes the other away. Only in a bag does the value itself count.
db::Item as_replaced(db::Item item) {
  if (item.peer && *item.peer < item.node) std::swap(item.node, *item.peer);
  if (item.metadata.cardinality == db::Cardinality::single) item.metadata.value = {};
  return item;
}

/// A node, or one link.
db::Item place_of(const db::Item& item) {
  if (!item.peer) return {item.node};
  return as_replaced({item.node, item.peer, {item.metadata.name, item.metadata.xml_namespace}});
}

std::vector<db::Metadata> values_at(const db::View& view, const db::Item& place) {
  if (!place.peer) {
    const std::optional<db::Node> node = view.find(place.node.type, place.node.name);
    return node ? node->properties() : std::vector<db::Metadata>{};
  }
  const std::optional<db::Link> link =
      view.find_link({place.metadata.name, {place.node, *place.peer}, place.metadata.xml_namespace});
  return link ? link->data() : std::vector<db::Metadata>{};
}

db::SyncStage level_with(db::Graph& graph) {
  db::SyncStage stage{graph};
  graph.read().for_each_item([&](const db::Item& item) { stage.update(item); });
  return stage;
}

}  // namespace

Result<> DesiredGraph::check_bags(const Stages& stages) const {
  if (stages.reachable.usage().fullest_bag <= limits_.max_bag_values) return {};
  return Error{Cause::bad_input,
               protocol::over_limit("an item would be", "max-bag-values", limits_.max_bag_values)};
}

/// Each node and link that the batch updates is added up as it will be afterwards.
void DesiredGraph::check_sizes(const Batch& batch) const {
  std::multiset<db::Item> going;
  for (const db::Item& item : batch.deletes) going.insert(as_replaced(item));
  std::set<db::Item> places;
  ItemSizes sizes{limits_};
  for (const db::Item& item : batch.updates) {
    sizes.add(item);
    if (item.metadata.cardinality == db::Cardinality::single) going.insert(as_replaced(item));
    places.insert(place_of(item));
  }
  for (const db::Graph* part : {&reachable_, &unreachable_}) {
    const db::View view = part->read();
    for (const db::Item& place : places) {
      for (db::Metadata& value : values_at(view, place)) {
        const db::Item present{place.node, place.peer, std::move(value)};
        if (going.extract(as_replaced(present)).empty()) sizes.add(present);
      }
    }
  }
}

Result<> DesiredGraph::check_generation(std::uint64_t generation) const {
  if (!goal_ || generation > goal_->generation) return {};
  return Error{Cause::bad_input, fmt::format("generation {} is not above the last, which is {}", generation,
                                             goal_->generation)};
}

Result<> DesiredGraph::replace(const db::Graph& graph, std::uint64_t generation) {
  if (Result<> checked = check_generation(generation); !checked) return checked;
  Stages stages{db::SyncStage{reachable_}, db::SyncStage{unreachable_}};
  bool goes_beyond_the_root = false;
  try {
    ItemSizes sizes{limits_};
    graph.read().for_each_item([&](const db::Item& given) {
      const db::Item item = as_published(given);
      sizes.add(item);
      goes_beyond_the_root = goes_beyond_the_root || item.node != root_;
      stages.reachable.update(item);
    });
  } catch (const std::invalid_argument& error) {
    return Error{Cause::bad_input, error.what()};
  }
  if (Result<> checked = check_bags(stages); !checked) return checked;
  // Most likely the graph has another root. Going on would empty the servers.
  if (goes_beyond_the_root && !stages.reachable.has_links(root_))
    return Error{Cause::bad_input,
                 "nothing in the graph is linked to the root " + printable(to_string(root_))};

  stages_.reset();
  stages.reachable.commit();
  from_root_.for_each_cut_off(db::Pinned{reachable_}, [&](const db::Item& item) { keep_back(item, stages); });
  finish(std::move(stages), generation);
  return {};
}

Result<> DesiredGraph::apply(const Batch& batch, std::uint64_t generation) {
  if (!stages_) return Error{Cause::bad_input, "there is no graph to change: call replace() first"};
  if (Result<> checked = check_generation(generation); !checked) return checked;
  Batch checked;
  std::vector<db::NodeId> nodes;
  const auto take = [&](const db::Item& given, std::vector<db::Item>& items) {
    const db::Item& item = items.emplace_back(as_published(given));
    nodes.push_back(item.node);
    if (item.peer) nodes.push_back(*item.peer);
  };
  try {
    for (const db::Item& item : batch.deletes) take(item, checked.deletes);
    for (const db::Item& item : batch.updates) take(item, checked.updates);
    check_sizes(checked);
  } catch (const std::invalid_argument& error) {
    return Error{Cause::bad_input, error.what()};
  }

  // Whatever the batch touches is taken in. Afterwards, what the root does not reach is taken out again.
  Stages stages = *std::exchange(stages_, std::nullopt);
  islands_.for_each_cut_off(db::Pinned{unreachable_}, nodes, [&](const db::Item& item) {
    stages.unreachable.remove(item);
    stages.reachable.update(item);
  });
  for (const db::Item& item : checked.deletes) stages.reachable.remove(item);
  for (const db::Item& item : checked.updates) stages.reachable.update(item);
  if (Result<> fits = check_bags(stages); !fits) {
    stages_ = {level_with(reachable_), level_with(unreachable_)};
    return fits;
  }
  stages.reachable.commit();
  from_root_.for_each_cut_off(db::Pinned{reachable_}, nodes,
                              [&](const db::Item& item) { keep_back(item, stages); });
  finish(std::move(stages), generation);
  return {};
}

void DesiredGraph::keep_back(const db::Item& item, Stages& stages) {
  stages.reachable.remove(item);
  stages.unreachable.update(item);
  unreachable_node_ = item.node;
}

void DesiredGraph::finish(Stages stages, std::uint64_t generation) {
  stages.unreachable.commit();
  stages.reachable.commit();
  goal_ = Goal{db::Pinned{reachable_}, generation, stages.reachable.digest()};
  stages_ = std::move(stages);
}

}  // namespace ifmap_v1::publisher
