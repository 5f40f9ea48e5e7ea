#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "ifmap/db/item.hpp"

// From an object of Contrail's API to the items that its publisher makes of it.
namespace ifmap_v1::contrail {

/// The types whose objects hang from the root. The API shows no parent for them.
inline constexpr std::array<std::string_view, 2> top_types{"global-system-config", "domain"};

// These two throw std::invalid_argument, or Boost's error, if `object` is not shaped like one.

db::NodeId node_of(const std::string& type, const boost::json::value& object);
/// Its properties, the link from its parent, and a link for each of its references. A link's `node` is the
/// parent or the end that refers. Their values lack the schema's defaults, so compare them with
/// is_the_same_value().
std::vector<db::Item> items_of(const std::string& type, const boost::json::value& object);

/// Of the link from a parent to its child, or from an object to one that it refers to.
std::string link_name(const std::string& from_type, const std::string& to_type);

/// `virtual-network` is `virtual_network`.
std::string field_name(std::string_view name);

}  // namespace ifmap_v1::contrail
