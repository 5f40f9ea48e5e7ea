#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ifmap/db/item.hpp"

namespace ifmap_v1::db {

/// Reads the `before` or the `after` of a change, and is valid while that change lives. A path is as for
/// Node::get() or, in a link, as for Value::get(). A WrongType names the node or the link.
class Fields {
 public:
  template <class T>
  [[nodiscard]] std::optional<T> get(std::string_view path = {}) const {
    return naming_the_owner([&] { return detail::only(detail::convert_all<T>(select(path), path), path); });
  }
  template <class T>
  [[nodiscard]] std::vector<T> get_all(std::string_view path = {}) const {
    return naming_the_owner([&] { return detail::convert_all<T>(select(path), path); });
  }

 private:
  friend class Node;
  friend struct NodeChange;
  friend struct LinkChange;
  Fields(std::string_view type, std::string_view name, std::span<const Metadata> values)
      : node_type_{type}, node_name_{name}, values_{values} {}
  Fields(const NodeId& node, std::span<const Metadata> values) : Fields{node.type, node.name, values} {}
  Fields(const LinkId& link, std::span<const Metadata> values) : link_{&link}, values_{values} {}

  template <class Read>
  [[nodiscard]] auto naming_the_owner(Read read) const {
    try {
      return read();
    } catch (const WrongType& error) {
      throw WrongType{error, owner()};
    }
  }
  [[nodiscard]] std::vector<Value> select(std::string_view path) const;
  [[nodiscard]] std::string owner() const;

  std::string_view node_type_;
  std::string_view node_name_;
  const LinkId* link_ = nullptr;  ///< Null for a node.
  std::span<const Metadata> values_;
};

}  // namespace ifmap_v1::db
