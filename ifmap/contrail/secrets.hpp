#pragma once

#include <string_view>

#include <boost/json/value.hpp>

#include "ifmap/db/item.hpp"

namespace ifmap_v1::contrail {

/// Puts `***` in place of the secrets that Contrail keeps in its graph: passwords, SNMP communities and BGP
/// keys. `value` is in the JSON form of a dump, and `path` leads to it, such as `auth-data/key-items[1]`.
void mask_secrets(boost::json::value& value, std::string_view path = {});

/// A quick test, which is true of every value that has one, and of few others.
bool may_hold_a_secret(const db::Metadata& metadata);

}  // namespace ifmap_v1::contrail
