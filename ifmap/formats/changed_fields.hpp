#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "ifmap/db/changes.hpp"

namespace ifmap_v1::formats {

/// What counts as a difference.
enum class Form : std::uint8_t {
  xml,   ///< Everything.
  json,  ///< Not namespaces, cardinalities or the order of elements with different names.
};

struct Field {
  /// Such as `id-perms/enable` or `access-control-list-entries/acl-rule[2]`. A link's start with `data`.
  std::string path;
  std::optional<boost::json::value> before;
  std::optional<boost::json::value> after;
};

/// The smallest parts that differ. Empty if there is no difference in this form.
std::vector<Field> changed_fields(const db::Change& change, Form form);

std::string to_text(const db::Change& change, Form form);

}  // namespace ifmap_v1::formats
