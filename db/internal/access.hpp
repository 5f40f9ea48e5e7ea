#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/internal/losses.hpp"
#include "ifmap/db/graph.hpp"
#include "ifmap/db/stage.hpp"

namespace ifmap_v1::db {

/// The nodes that a subgraph is around: those of the first of these that the graph has.
struct Centres {
  std::optional<NodeId> id = {};
  std::optional<Uuid> uuid = {};
  std::optional<std::string> name = {};  ///< Of any type.
  std::string uuid_type = {};            ///< Unless it is empty, the node with the UUID must be of this type.
};

/// Defines a subgraph. Its nodes are those that followed links lead to from the centres, in `depth` steps at
/// most. Its links are the followed ones among those nodes, or else all among them.
struct Reach {
  static constexpr std::size_t any_depth = std::numeric_limits<std::size_t>::max();

  static Reach of(Walk walk) {
    return {{.id = std::move(walk.start)}, std::move(walk.follow), any_depth, walk.all_links};
  }
  static Reach around(Centres centres, std::size_t depth) {
    return {std::move(centres), std::nullopt, depth, true};
  }

  /// The types of link to follow from a node of this type. Nothing stands for all.
  [[nodiscard]] std::optional<std::span<const std::string>> followed_from(std::string_view node_type) const;
  [[nodiscard]] bool follows(std::string_view node_type, std::string_view link_type) const;
  /// For a link whose two ends are in the subgraph, by the types of all three.
  [[nodiscard]] bool holds_link(std::string_view link, std::string_view one_end,
                                std::string_view other_end) const {
    return all_links || follows(one_end, link) || follows(other_end, link);
  }

  Centres centres;
  std::optional<decltype(Walk::follow)> follow;  ///< Nothing follows every link.
  std::size_t depth = any_depth;
  bool all_links = false;
};

/// Who gets a feed's changes, and in what form.
struct Consumer {
  OnDelivery on_delivery;
  FeedOptions options = {};
  // As in Filter.
  std::size_t most_per_call = 0;
  bool only_changed_properties = false;
  /// A further test, on the delivering thread. It sees a change before its values are filled in.
  std::function<bool(const Change&)> admits = {};

  /// For a callback that takes only changes. It gets no empty call, and no call a second time.
  static Consumer of(OnChanges on_changes, Executor executor = {});
};

/// What a state of the graph was committed under.
struct Standing {
  std::optional<Marker> marker = {};
  bool is_confirmed = false;
};

/// Subgraphs that share a name are summed, and have the newest one's reach.
struct NamedSubgraph {
  std::shared_ptr<const Reach> reach;
  FeedHealth health;
};

/// What the rest of the project needs of a graph, beyond its public interface.
struct Access {
  /// The filter's `most_per_call` and `only_changed_properties` take the place of the consumer's.
  static Feed subscribe(const Graph& graph, const Filter& filter, Consumer consumer);
  static Feed subscribe_subgraph(const Graph& graph, Reach reach, Consumer consumer);
  static std::map<std::string, NamedSubgraph> named_subgraphs(const Graph& graph);
  /// That of the newest subgraph of this name. Null if there is none.
  static std::shared_ptr<const Reach> reach_named(const Graph& graph, std::string_view name);

  /// Runs `task` on the delivery thread, after all that has been committed so far has been delivered there.
  /// It does not wait for the repeat of a call that has thrown.
  static void after_changes(const Graph& graph, std::function<void()> task);

  /// Stage::commit() confirms the graph, and has no marker.
  static Difference commit(Stage& stage, Standing standing);
  static Losses losses(const Stage& stage);
  /// No commit will confirm the graph, so Feed::wait_until_synced() need not wait.
  static void end_waits(const Graph& graph);
  /// For the graph's owner, before it goes: ends retries and work queues, and waits for the calls that are
  /// due.
  static void wind_down(const Graph& graph);

  /// Sorted.
  static std::vector<Node> find(const View& view, const Centres& centres);
  // Whether the application has an item, and no server does.
  static bool is_local(Link link);
  static std::vector<std::string_view> local_properties(Node node);
};

}  // namespace ifmap_v1::db
