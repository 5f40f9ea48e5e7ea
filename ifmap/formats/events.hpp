#pragma once

#include <cstdint>
#include <string>

#include "ifmap/db/changes.hpp"
#include "ifmap/output.hpp"
#include "ifmap/status.hpp"

namespace ifmap_v1::formats {

/// What counts as a difference.
enum class Form : std::uint8_t {
  xml,   ///< Everything.
  json,  ///< Not namespaces, cardinalities or the order of elements with different names.
};

/// One event of `ifmap watch`, on one line.
std::string to_json(const db::Change& change, Secrets secrets = Secrets::masked);
std::string to_json(const Status& status);

/// The same for people. A change has a further line for each field.
std::string to_text(const db::Change& change, Secrets secrets = Secrets::masked, Form form = Form::xml);
std::string to_text(const Status& status);

}  // namespace ifmap_v1::formats
