#include "db/internal/access.hpp"

#include <algorithm>

#include "db/src/feeds/reach.hpp"
#include "db/src/graph_state.hpp"

namespace ifmap_v1::db {

bool Reach::follows(std::string_view node_type, std::string_view link_type) const {
  if (!follow) return true;
  const auto types = follow->find(node_type);
  return types != follow->end() && std::ranges::find(types->second, link_type) != types->second.end();
}

Consumer Consumer::of(OnChanges on_changes, Executor executor) {
  return {[on_changes = std::move(on_changes)](const Delivery& delivery) {
            if (!delivery.changes.empty()) on_changes(delivery.changes);
          },
          {.executor = std::move(executor), .redeliver = false}};
}

Feed Access::subscribe(const Graph& graph, const Filter& filter, Consumer consumer) {
  GraphState& state = *graph.state_;
  const Selection selection{filter};
  auto subscriber = std::make_shared<Subscriber>(state, std::move(consumer),
                                                 std::bind_front(&Selection::contents, selection), nullptr);
  const std::lock_guard no_edit_in_between{state.writing};
  state.feeds.add(selection, subscriber, state.versions.latest());
  return Feed{std::move(subscriber)};
}

Feed Access::subscribe_subgraph(const Graph& graph, Reach reach, Consumer consumer) {
  GraphState& state = *graph.state_;
  const auto shared = std::make_shared<const Reach>(std::move(reach));
  auto subscriber = std::make_shared<Subscriber>(state, std::move(consumer),
                                                 std::bind_front(&Subgraph::contents, shared), shared);
  const std::lock_guard no_edit_in_between{state.writing};
  state.feeds.add(shared, subscriber, state.versions.latest());
  return Feed{std::move(subscriber)};
}

std::map<std::string, NamedSubgraph> Access::named_subgraphs(const Graph& graph) {
  return graph.state_->health->named_subgraphs();
}

void Access::end_waits(const Graph& graph) { graph.state_->health->end_waits(); }

void Access::wind_down(const Graph& graph) {
  graph.state_->dispatcher.queue().wind_down();
  graph.wait_for_callbacks();
}

std::vector<Node> Access::find(const View& view, const Centres& centres) {
  std::vector<Node> found;
  for (const Slot node : find_centres(*view.store_, centres)) found.push_back({*view.store_, node});
  return found;
}

bool Access::is_local(Link link) { return !link.store_->is_remote(link.slot_); }

std::vector<std::string_view> Access::local_properties(Node node) {
  std::vector<std::string_view> names;
  node.store_->for_each_property(node.slot_, [&](Slot item) {
    if (!node.store_->is_remote(item)) names.push_back(node.store_->item_name(item));
  });
  std::ranges::sort(names);
  return names;
}

}  // namespace ifmap_v1::db
