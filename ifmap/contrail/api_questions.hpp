#pragma once

#include "ifmap/contrail/api_session.hpp"

// The questions of a SourceOfTruth, put to one API server. Each throws Exception.
namespace ifmap_v1::contrail {

SourceOfTruth::Answer which_exist(ApiSession& api, std::span<const db::Item> items, const db::View& graph);

std::vector<Currency> which_are_current(ApiSession& api, std::span<const db::Item> items,
                                        const db::View& graph);

std::vector<db::Item> what_is_lacking(ApiSession& api, std::span<const db::NodeIdentity> nodes,
                                      std::size_t most);

SourceOfTruth::Comparison compare(ApiSession& api, const db::View& graph, std::size_t most);

}  // namespace ifmap_v1::contrail
