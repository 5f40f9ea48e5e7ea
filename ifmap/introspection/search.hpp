#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ifmap/db/uuid.hpp"

namespace ifmap_v1::introspection {

/// What someone has typed into a search box. Case does not count, nor does space around it.
class Search {
 public:
  /// Throws Refusal.
  explicit Search(std::string_view text);

  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] bool is_in(std::string_view text) const;
  /// The text is a part of the name, or it is `TYPE:part`.
  [[nodiscard]] bool finds(std::string_view type, std::string_view name) const;

  /// Whether it is worth reading a node's UUID.
  [[nodiscard]] bool may_begin_a_uuid() const { return may_begin_a_uuid_; }
  [[nodiscard]] bool begins(std::optional<db::Uuid> uuid) const;

 private:
  /// Valid until the next call.
  [[nodiscard]] std::string_view folded(std::string_view text) const;

  /// A search looks at every name in the graph, and must not allocate for each.
  mutable std::string buffer_;
  std::string text_;
  bool may_begin_a_uuid_;
};

}  // namespace ifmap_v1::introspection
