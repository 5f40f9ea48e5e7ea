#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ifmap/db/digest.hpp"
#include "ifmap/db/fields.hpp"
#include "ifmap/db/item.hpp"
#include "ifmap/db/uuid.hpp"

namespace ifmap_v1::db {

class Link;
class Store;
struct Access;
struct GraphState;

/// A handle to a node. It, and every string_view it returns, is valid while its View lives.
class Node {
 public:
  [[nodiscard]] std::string_view type() const;
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] NodeId id() const;
  [[nodiscard]] std::optional<Uuid> uuid() const;

  /// As in Value, with a path that starts at a property's name: `get<bool>("id-perms/enable")`.
  template <class T>
  [[nodiscard]] std::optional<T> get(std::string_view path) const {
    return Fields{type(), name(), property_at(path)}.get<T>(path);
  }
  template <class T>
  [[nodiscard]] std::vector<T> get_all(std::string_view path) const {
    return Fields{type(), name(), property_at(path)}.get_all<T>(path);
  }

  /// The value of the named property; of a bag, its first value.
  [[nodiscard]] std::optional<Value> property(std::string_view name) const;
  /// Every property, sorted.
  [[nodiscard]] std::vector<Metadata> properties() const;

  /// The node's links, in no particular order.
  [[nodiscard]] std::vector<Link> links() const;
  /// Links of one type, at a cost that does not depend on the links of other types.
  [[nodiscard]] std::vector<Link> links(std::string_view link_type) const;
  /// The far ends of `links(link_type)`.
  [[nodiscard]] std::vector<Node> neighbors(std::string_view link_type) const;

  bool operator==(const Node&) const = default;

 private:
  friend class Link;
  friend class View;
  friend struct Access;
  Node(const Store& store, std::uint32_t slot) : store_{&store}, slot_{slot} {}
  [[nodiscard]] std::vector<Metadata> property_at(std::string_view path) const;

  const Store* store_;
  std::uint32_t slot_;
};

/// A handle to a link, valid while its View lives.
class Link {
 public:
  /// The name of its metadata, without the namespace.
  [[nodiscard]] std::string_view type() const;
  [[nodiscard]] LinkId id() const;
  /// Both ends, sorted by type and name. A link may join a node to itself.
  [[nodiscard]] std::array<Node, 2> ends() const;
  /// The end that is not `end`.
  [[nodiscard]] Node other(Node end) const;
  /// What the link carries, which may be empty; of a bag, its first value.
  [[nodiscard]] Value value() const;
  /// The same with its name and namespace: one entry, or all those of a bag.
  [[nodiscard]] std::vector<Metadata> data() const;

  bool operator==(const Link&) const = default;

 private:
  friend class Node;
  friend class View;
  friend struct Access;
  Link(const Store& store, std::uint32_t slot) : store_{&store}, slot_{slot} {}

  const Store* store_;
  std::uint32_t slot_;
};

/// A bag counts once.
struct Counts {
  std::size_t nodes = 0;
  std::size_t properties = 0;
  std::size_t links = 0;

  [[nodiscard]] std::size_t items() const { return properties + links; }
  bool operator==(const Counts&) const = default;
};

struct TypeCounts {
  std::map<std::string, std::size_t> nodes;
  std::map<std::string, std::size_t> links;
};

/// One state of the graph, which never changes. It delays no commit, but keeps in memory what later ones
/// replace. All views that a thread has open at once show the same state, except that a callback starts
/// afresh.
///
/// Handles cannot be taken from a temporary view: they would dangle.
class View {
 public:
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View();

  [[nodiscard]] Counts counts() const;
  /// These are kept up to date, so they cost nothing to ask for.
  [[nodiscard]] TypeCounts counts_by_type() const;
  /// Of all items but the local ones. It walks them, unless they were committed under a marker with a digest.
  [[nodiscard]] Digest digest() const;

  [[nodiscard]] std::optional<Node> find(std::string_view type, std::string_view name) const&;
  [[nodiscard]] std::optional<Node> find(Uuid uuid) const&;
  [[nodiscard]] std::optional<Link> find_link(const LinkId& id) const&;
  /// Every node, sorted by type and name.
  [[nodiscard]] std::vector<Node> nodes() const&;
  /// The nodes of one type whose names start with `prefix`, sorted by name.
  [[nodiscard]] std::vector<Node> nodes(std::string_view type, std::string_view prefix = {}) const&;
  /// Every link, sorted by type and ends.
  [[nodiscard]] std::vector<Link> links() const&;

  /// Visits every node in no order, without making a list of them.
  void for_each_node(const std::function<void(Node)>& visit) const;
  /// Visits every value but the local ones: the properties in the order of nodes(), then links().
  void for_each_item(const std::function<void(const Item&)>& visit) const;

  void find(std::string_view, std::string_view) const&& = delete;
  void nodes() const&& = delete;
  void find(Uuid) const&& = delete;
  void find_link(const LinkId&) const&& = delete;
  void nodes(std::string_view, std::string_view = {}) const&& = delete;
  void links() const&& = delete;

 private:
  friend class Graph;
  friend struct Access;
  explicit View(GraphState& graph);

  GraphState* graph_;
  std::uint64_t reader_;
  const Store* store_;
};

}  // namespace ifmap_v1::db
