#include "ifmap/formats/json_document.hpp"

#include <boost/json/serialize.hpp>

#include "base/escape.hpp"

namespace ifmap_v1::formats {
namespace {

namespace json = boost::json;

// NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth
void append_fields(std::string& out, const std::string& path, const json::value& value) {
  if (value.is_object()) {
    const std::string parent = path.empty() ? path : path + "/";
    for (const auto& [name, member] : value.get_object()) append_fields(out, parent + visible(name), member);
  } else if (value.is_array()) {
    for (std::size_t index = 0; const json::value& element : value.get_array())
      append_fields(out, std::string{path}.append("[").append(std::to_string(index++)).append("]"), element);
  } else {
    out.append(out.empty() ? "" : " ").append(path).append("=");
    if (!value.is_string()) return;
    const std::string_view text = value.get_string();
    if (text.find_first_of(" \"") == std::string_view::npos) {
      out += visible(text);
    } else {
      append_json_string(out, text);
    }
  }
}

}  // namespace

std::string serialise(const json::value& value) { return with_json_escapes(json::serialize(value)); }

json::value marker_json(const std::optional<Marker>& marker) {
  if (!marker) return {};
  json::object fields{{"database", or_null(marker->database)}, {"generation", nullptr}};
  if (marker->generation) fields["generation"] = *marker->generation;
  if (marker->digest) fields["digest"] = marker->digest->to_string();
  return fields;
}

std::string summary(const json::value& value) {
  if (value.is_string()) return visible(value.get_string());
  std::string out;
  if (!value.is_null()) append_fields(out, {}, value);
  return out;
}

std::string summary(std::span<const db::Metadata> values) { return summary(values_json(values)); }

}  // namespace ifmap_v1::formats
