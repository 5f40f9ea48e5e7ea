#include "ifmap/db/graph.hpp"

#include "db/src/graph_state.hpp"
#include "db/src/journal.hpp"

namespace ifmap_v1::db {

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

Feed Graph::subscribe(const Filter& filter, OnChanges on_changes, Executor executor) const {
  auto subscriber = std::make_shared<Subscriber>(Selection{filter}, std::move(on_changes),
                                                 std::move(executor), state_->dispatcher, state_->editing);
  const View no_commit_in_between = read();
  subscriber->offer(contents(state_->store, subscriber->selection()));
  state_->feeds.add(subscriber);
  return Feed{std::move(subscriber)};
}

Feed Graph::subscribe_subgraph(Walk walk, OnChanges on_changes, Executor executor) const {
  auto subscriber = std::make_shared<Subscriber>(Selection{}, std::move(on_changes), std::move(executor),
                                                 state_->dispatcher, state_->editing);
  const View no_commit_in_between = read();
  state_->subgraphs.add(state_->store, std::move(walk), subscriber);
  return Feed{std::move(subscriber)};
}

void Graph::after_changes(std::function<void()> task) const { state_->dispatcher.post(std::move(task)); }
void Graph::wait_for_callbacks() const { state_->dispatcher.drain(); }

}  // namespace ifmap_v1::db
