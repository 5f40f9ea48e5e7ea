#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include "ifmap/db/item.hpp"

namespace ifmap_v1::contrail {

/// The types whose objects hang from the root. The API shows no parent for them.
inline constexpr std::array<std::string_view, 2> top_types{"global-system-config", "domain"};

/// One object in a listing of the API, reduced to what says which items it stands for.
struct ApiObject {
  /// Nothing if it is not shaped like an object.
  static std::optional<ApiObject> read(const std::string& type, const boost::json::value& fields);

  /// Whether it has the property of this name, as IF-MAP spells it.
  [[nodiscard]] bool has_property(std::string_view name) const;
  [[nodiscard]] bool hangs_from_the_root() const;
  [[nodiscard]] bool is_child_of(const ApiObject& other) const { return parent == other.uuid; }
  [[nodiscard]] bool refers_to(const ApiObject& other) const { return references.contains(other.uuid); }

  db::NodeId id;
  std::string uuid;
  std::string parent_type;
  std::string parent;                ///< A UUID, or empty.
  std::set<std::string> references;  ///< UUIDs.
  bool is_referred_to = false;       ///< Known only if back references were asked for.
  std::set<std::string> fields;      ///< Those that are not null, in lower case.
};

/// `virtual-network` is `virtual_network`.
std::string field_name(std::string_view name);

}  // namespace ifmap_v1::contrail
