#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "ifmap/db/graph.hpp"

namespace ifmap_v1::db {

class Version;

/// One state of a graph, without its local items. Unlike a View it belongs to no thread, and two of them can
/// be compared. So whoever is behind needs to keep only the state that it knows.
///
/// A function with a `most` gives up, and returns nothing, if it would have to look at more places than that.
class Pinned {
 public:
  /// Where a node or an item is in this state. It means nothing in another.
  using Place = std::uint32_t;
  using Places = std::vector<Place>;

  struct Name {
    std::string_view name;
    std::string_view xml_namespace;
  };

  /// Some nodes, with all their properties, and some links.
  struct Part {
    Places nodes;
    Places links;
  };

  /// The way from an earlier state to a later one.
  struct Delta {
    Places retyped;  ///< In the earlier state: single values that have become bags, and the reverse.
    Places written;  ///< In the later state. Properties come before links.
    Places removed;  ///< In the earlier state. Links come before properties.
    // Bags that both states have. One may be in both lists.
    Places grown;   ///< In the later state: it has gained values.
    Places shrunk;  ///< In the earlier state: it has lost values.
  };

  /// The latest state.
  explicit Pinned(const Graph& graph);
  bool operator==(const Pinned&) const = default;

  [[nodiscard]] std::size_t items() const;
  /// Of what the root reaches.
  [[nodiscard]] Digest digest_from(const NodeId& root) const;
  [[nodiscard]] std::optional<Place> find(const NodeId& node) const;
  [[nodiscard]] bool has_property(const NodeId& node, Name name) const;
  /// Whatever the item's value.
  [[nodiscard]] bool has(const Item& item) const;
  /// Of an item that is no bag.
  [[nodiscard]] bool has_value(const Item& item) const;

  [[nodiscard]] std::optional<Part> all(std::size_t most) const;
  /// What `depth` steps from `start` reach, along the links that it `follows`.
  [[nodiscard]] std::optional<Part> walk(const NodeId& start, std::size_t depth,
                                         const std::function<bool(Name)>& follows, std::size_t most) const;

  /// It looks only at the pages that the two states do not share.
  [[nodiscard]] std::optional<Delta> since(const Pinned& earlier, std::size_t most) const;
  /// From a part of the earlier state to a part of this one.
  [[nodiscard]] Delta since(const Pinned& earlier, const Part& earlier_part, const Part& part) const;
  /// The nodes that differ and then the links, `most` in all, with only the properties that differ. If there
  /// are more, those that have lost something come first.
  [[nodiscard]] Changes changes_since(const Pinned& earlier, std::size_t most) const;

  [[nodiscard]] Name name_of(Place item) const;
  // These replace what `out` has held, and use its memory again.
  void read_node(Place node, NodeId& out) const;
  void read_properties(Place node, std::vector<Metadata>& out) const;
  void read_ends(Place item, Item& out) const;
  void read_values(Place item, std::vector<Metadata>& out) const;

  /// What a bag holds more than it does in the other state, which must have it too.
  [[nodiscard]] std::vector<Metadata> values_beyond(const Pinned& other, Place bag) const;

 private:
  friend class Mirror;
  friend class Reachability;
  [[nodiscard]] const Store& store() const;

  std::shared_ptr<const Version> version_;
};

}  // namespace ifmap_v1::db
