#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include <boost/json/value.hpp>

#include "base/http/message.hpp"
#include "ifmap/db/item.hpp"

namespace ifmap_v1::mock {

/// Items, as the objects that Contrail's API would show. Without the schema it takes an element that occurs
/// once for no list. It shares no code with the client of that API.
class ApiDatabase {
 public:
  /// It knows the types of these items, and those that `before` has known.
  ApiDatabase(std::span<const db::Item> items, const ApiDatabase& before);
  ApiDatabase() = default;

  /// With the same built-in names, and nothing else in common.
  [[nodiscard]] ApiDatabase of_another_cluster() const;

  /// `is_filtered` is for a login that is no admin.
  [[nodiscard]] http::Reply answer(const http::Request& request, bool is_filtered) const;

 private:
  struct Object {
    std::string uuid;
    bool is_hidden = false;  ///< From a login that is no admin.
    std::map<std::string, std::string> properties = {};
    std::optional<db::NodeId> parent = {};
    std::map<db::NodeId, std::string> references = {};  ///< With the XML of each.
    std::set<db::NodeId> back_references = {};
  };

  Object& object(const db::NodeId& node);
  void add_link(const db::Item& link);

  [[nodiscard]] http::Reply home() const;
  [[nodiscard]] http::Reply list(const boost::json::value& request, bool is_filtered) const;
  [[nodiscard]] http::Reply find_name(const boost::json::value& request, bool is_filtered) const;
  [[nodiscard]] std::set<db::NodeId> select(const std::string& type, const boost::json::value& uuids) const;
  [[nodiscard]] boost::json::object summary(const db::NodeId& node) const;
  [[nodiscard]] boost::json::object detail(const db::NodeId& node, const std::set<std::string>& more_fields,
                                           bool is_filtered) const;

  std::map<db::NodeId, Object> objects_;
  std::map<std::string, db::NodeId> by_uuid_;
  /// The real API knows a type whether it has objects or not.
  std::set<std::string> types_{
      "domain",          "global-system-config", "instance-ip",     "project",
      "route-target",    "routing-instance",     "virtual-machine", "virtual-machine-interface",
      "virtual-network", "virtual-router"};
};

/// The parts of a field of the request that is a list in one string.
std::set<std::string> comma_separated(const boost::json::value& text);

}  // namespace ifmap_v1::mock
