#pragma once

#include "ifmap/contrail/api_session.hpp"

// The two questions of a SourceOfTruth, put to one API server. Both throw Exception.
namespace ifmap_v1::contrail {

SourceOfTruth::Answer which_exist(ApiSession& api, std::span<const db::Item> items, const db::View& graph);

std::vector<db::Item> what_is_lacking(ApiSession& api, std::span<const db::NodeIdentity> nodes,
                                      std::size_t most);

}  // namespace ifmap_v1::contrail
