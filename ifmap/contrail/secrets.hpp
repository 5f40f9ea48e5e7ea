#pragma once

#include <string_view>

#include <boost/json/value.hpp>

namespace ifmap_v1::contrail {

/// Puts `***` in place of the secrets that Contrail keeps in its graph: passwords, SNMP communities and BGP
/// keys. `value` is in the JSON form of a dump, and `path` leads to it, such as `auth-data/key-items[1]`.
void mask_secrets(boost::json::value& value, std::string_view path = {});

}  // namespace ifmap_v1::contrail
