#include "db/internal/access.hpp"

#include <algorithm>

#include "db/src/feeds/reach.hpp"
#include "db/src/graph_state.hpp"

namespace ifmap_v1::db {

namespace {

/// `scope` is a selection, or the reach of a subgraph.
std::shared_ptr<Subscriber> add_feed(GraphState& state, const auto& scope,
                                     std::shared_ptr<Subscriber> subscriber) {
  const std::lock_guard no_edit_in_between{state.writing};
  state.feeds.add(scope, subscriber, state.versions.latest());
  return subscriber;
}

}  // namespace

std::optional<std::span<const std::string>> Reach::followed_from(std::string_view node_type) const {
  if (!follow) return std::nullopt;
  const auto types = follow->find(node_type);
  return types == follow->end() ? std::span<const std::string>{} : types->second;
}

bool Reach::follows(std::string_view node_type, std::string_view link_type) const {
  const auto types = followed_from(node_type);
  return !types || std::ranges::find(*types, link_type) != types->end();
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
  consumer.most_per_call = filter.most_per_call;
  consumer.only_changed_properties = filter.only_changed_properties;
  return Feed{
      add_feed(state, selection,
               std::make_shared<Subscriber>(state, std::move(consumer),
                                            std::bind_front(&Selection::contents, selection), nullptr))};
}

Feed Access::subscribe_subgraph(const Graph& graph, Reach reach, Consumer consumer) {
  GraphState& state = *graph.state_;
  const auto shared = std::make_shared<const Reach>(std::move(reach));
  return Feed{add_feed(state, shared,
                       std::make_shared<Subscriber>(state, std::move(consumer),
                                                    std::bind_front(&Subgraph::contents, shared), shared))};
}

std::map<std::string, NamedSubgraph> Access::named_subgraphs(const Graph& graph) {
  return graph.state_->health->named_subgraphs();
}

std::shared_ptr<const Reach> Access::reach_named(const Graph& graph, std::string_view name) {
  return graph.state_->health->reach_named(name);
}

void Access::after_changes(const Graph& graph, std::function<void()> task) {
  graph.state_->dispatcher.start()->post(std::move(task));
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
