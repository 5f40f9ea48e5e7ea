#include "ifmap/db/graph.hpp"

#include "db/internal/access.hpp"
#include "db/src/graph_state.hpp"

namespace ifmap_v1::db {
namespace {

template <class FilterOrReach>
std::shared_ptr<Subscriber> add_feed(GraphState& graph, FilterOrReach selected, Consumer consumer) {
  auto subscriber = std::make_shared<Subscriber>(std::move(consumer), graph.dispatcher.start());
  const std::lock_guard no_edit_in_between{graph.writing};
  graph.feeds.add(std::move(selected), subscriber, graph.versions.latest());
  return subscriber;
}

}  // namespace

Feed::Feed(std::shared_ptr<Subscriber> subscriber) : subscriber_{std::move(subscriber)} {}

Feed& Feed::operator=(Feed&& other) noexcept {
  const Feed replaced{std::exchange(subscriber_, std::exchange(other.subscriber_, nullptr))};
  return *this;
}

Feed::~Feed() {
  if (subscriber_) subscriber_->end();
}

Graph::Graph() : Graph{nullptr} {}
Graph::Graph(std::function<void(std::string_view)> on_callback_error)
    : state_{std::make_unique<GraphState>(std::move(on_callback_error))} {}
Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

View Graph::read() const { return View{*state_}; }

std::size_t Graph::pinned_memory() const { return state_->versions.pinned_memory(); }

Feed Graph::subscribe(const Filter& filter, OnChanges on_changes, Executor executor) const {
  return Access::subscribe(
      *this, filter,
      {std::move(on_changes), std::move(executor), filter.most_per_call, filter.only_changed_properties});
}

Feed Graph::subscribe_subgraph(Walk walk, OnChanges on_changes, Executor executor) const {
  return Feed{add_feed(*state_, Reach{{.id = std::move(walk.start)}, std::move(walk.follow)},
                       {std::move(on_changes), std::move(executor)})};
}

void Graph::after_changes(std::function<void()> task) const {
  if (task) state_->dispatcher.start()->post(std::move(task));
}

void Graph::wait_for_callbacks() const { state_->dispatcher.drain(); }

Feed Access::subscribe(const Graph& graph, const Filter& filter, Consumer consumer) {
  return Feed{add_feed(*graph.state_, Selection{filter}, std::move(consumer))};
}

Feed Access::subscribe_around(const Graph& graph, Centres centres, std::size_t depth, Consumer consumer) {
  return Feed{add_feed(*graph.state_, Reach{std::move(centres), std::nullopt, depth}, std::move(consumer))};
}

}  // namespace ifmap_v1::db
