#include "ifmap/contrail/api_object.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "base/json_fields.hpp"

namespace ifmap_v1::contrail {
namespace {

namespace json = boost::json;

// These throw std::invalid_argument, or Boost's error, for a value of another type.

std::string text_of(const json::value& value) { return std::string{value.as_string()}; }

std::string joined_name(const json::value& fq_name) {
  std::string name;
  for (std::string_view separator; const json::value& part : fq_name.as_array())
    name.append(std::exchange(separator, ":")).append(part.as_string());
  return name;
}

void read_field(std::string_view name, const json::value& value, ApiObject& object) {
  object.fields.insert(boost::to_lower_copy(std::string{name}));
  if (name == "parent_type") object.parent_type = text_of(value);
  if (name == "parent_uuid") object.parent = text_of(value);
  if (name.ends_with("_back_refs")) {
    object.is_referred_to = object.is_referred_to || !value.as_array().empty();
  } else if (name.ends_with("_refs")) {
    for (const json::value& each : value.as_array()) object.references.insert(text_of(field(each, "uuid")));
  }
}

}  // namespace

std::string field_name(std::string_view name) { return boost::replace_all_copy(std::string{name}, "-", "_"); }

std::optional<ApiObject> ApiObject::read(const std::string& type, const json::value& fields) {
  try {
    ApiObject object{{type, joined_name(field(fields, "fq_name"))}, text_of(field(fields, "uuid"))};
    for (const auto& [name, value] : fields.as_object()) {
      if (!value.is_null()) read_field(name, value, object);
    }
    return object;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  } catch (const json::system_error&) {
    return std::nullopt;
  }
}

bool ApiObject::has_property(std::string_view name) const {
  return fields.contains(boost::to_lower_copy(field_name(name)));
}

bool ApiObject::hangs_from_the_root() const {
  return parent_type == "config-root" || std::ranges::count(top_types, id.type) > 0;
}

}  // namespace ifmap_v1::contrail
