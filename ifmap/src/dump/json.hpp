#pragma once

#include <span>

#include <boost/json/value.hpp>

#include "ifmap/db/changes.hpp"

namespace ifmap::dump {

// The `node` and `link` objects that dumps and events share.
boost::json::object node_json(const db::NodeId& id, std::span<const db::Metadata> properties);
boost::json::object link_json(std::string_view type, const std::array<db::NodeId, 2>& ends,
                              std::span<const db::Metadata> data);

}  // namespace ifmap::dump
