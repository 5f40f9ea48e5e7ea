#pragma once

#include "ifmap/db/item.hpp"

namespace ifmap_v1::contrail {

/// Whether two values of one item say the same. A server's XML has the schema's order and its defaults, and
/// the API's objects have neither. Of an id-perms only the UUID and `enable` count.
bool is_the_same_value(const db::Metadata& one, const db::Metadata& other);

}  // namespace ifmap_v1::contrail
