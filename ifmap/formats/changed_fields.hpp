#pragma once

#include <optional>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "ifmap/db/changes.hpp"
#include "ifmap/formats/events.hpp"

namespace ifmap_v1::formats {

struct Field {
  /// Such as `id-perms/enable` or `access-control-list-entries/acl-rule[2]`. A link's start with `data`.
  std::string path;
  std::optional<boost::json::value> before;
  std::optional<boost::json::value> after;
};

/// The smallest parts that differ. Empty if there is no difference in this form. A masked secret that has
/// changed is among them, with equal sides.
std::vector<Field> changed_fields(const db::Change& change, Form form, Secrets secrets);

}  // namespace ifmap_v1::formats
