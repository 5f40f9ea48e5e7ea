#include "ifmap/db/graph.hpp"

#include <stdexcept>

#include "db/internal/access.hpp"
#include "db/src/graph_state.hpp"

namespace ifmap_v1::db {

Feed::Feed(std::shared_ptr<Subscriber> subscriber) : subscriber_{std::move(subscriber)} {}

Feed& Feed::operator=(Feed&& other) noexcept {
  const Feed replaced{std::exchange(subscriber_, std::exchange(other.subscriber_, nullptr))};
  return *this;
}

Feed::~Feed() {
  if (subscriber_) subscriber_->end();
}

bool Feed::ever_synced() const { return wait_until_synced({}); }

bool Feed::wait_until_synced(std::chrono::milliseconds timeout) const {
  return subscriber_ && subscriber_->wait_until_synced(timeout);
}

Graph::Graph() : Graph{nullptr} {}
Graph::Graph(std::function<void(std::string_view)> on_callback_error)
    : state_{std::make_unique<GraphState>(std::move(on_callback_error))} {}
Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

View Graph::read() const { return View{*state_}; }

std::size_t Graph::pinned_memory() const { return state_->versions.pinned_memory(); }
Health Graph::health() const { return state_->health->health(); }

Feed Graph::subscribe(const Filter& filter, OnChanges on_changes, Executor executor) const {
  return Access::subscribe(*this, filter, Consumer::of(std::move(on_changes), std::move(executor)));
}

Feed Graph::subscribe(const Filter& filter, FeedOptions options, OnDelivery on_delivery) const {
  return Access::subscribe(*this, filter, {std::move(on_delivery), std::move(options)});
}

Feed Graph::subscribe_subgraph(Walk walk, OnChanges on_changes, Executor executor) const {
  return Access::subscribe_subgraph(*this, Reach::of(std::move(walk)),
                                    Consumer::of(std::move(on_changes), std::move(executor)));
}

Feed Graph::subscribe_subgraph(Walk walk, FeedOptions options, OnDelivery on_delivery) const {
  return Access::subscribe_subgraph(*this, Reach::of(std::move(walk)),
                                    {std::move(on_delivery), std::move(options)});
}

void Graph::resend(const Feed& feed) const {
  if (!feed.subscriber_ || !feed.subscriber_->belongs_to(*state_))
    throw std::invalid_argument{"the feed is not one of this graph"};
  const std::lock_guard no_edit_in_between{state_->writing};
  state_->feeds.resend(*feed.subscriber_, state_->versions.latest());
}

void Graph::wait_for_callbacks() const { state_->dispatcher.drain(); }

}  // namespace ifmap_v1::db
