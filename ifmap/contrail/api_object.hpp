#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include "ifmap/contrail/translator.hpp"
#include "ifmap/entry.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::contrail {

/// One object in a listing of the API, with the items that it stands for.
struct ApiObject {
  /// Nothing if it is not shaped like an object.
  static std::optional<ApiObject> read(const std::string& type, const boost::json::value& fields);

  // Each returns null if there is none.
  /// By its name in IF-MAP.
  [[nodiscard]] const db::Item* property(std::string_view name) const;
  /// The link from its parent, or the one of its references, that `link` may stand for. Later releases may
  /// have named a link otherwise, so any name will do but that of the link the other way.
  [[nodiscard]] const db::Item* own_link(const db::Item& link) const;

  [[nodiscard]] bool hangs_from_the_root() const { return links.contains(config_root()); }

  db::NodeId id;
  std::string uuid;
  std::map<std::string, db::Item> properties = {};  ///< By their names in lower case.
  std::multimap<db::NodeId, db::Item> links = {};   ///< By their other ends.
  std::set<std::string> neighbors = {};             ///< The UUIDs of those.
  bool is_referred_to = false;                      ///< Known only if back references were asked for.
  std::optional<Timestamp> modified_at = {};
};

}  // namespace ifmap_v1::contrail
