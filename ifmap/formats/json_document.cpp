#include "ifmap/formats/json_document.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/escape.hpp"
#include "ifmap/formats/json.hpp"

namespace ifmap_v1::formats {
namespace {

namespace json = boost::json;

// NOLINTBEGIN(misc-no-recursion): deep_json() limits the depth
void append_document(std::string& out, const json::value& value) {
  const char* separator = "";
  if (value.is_string()) {
    append_json_string(out, value.get_string());
  } else if (value.is_array()) {
    out += '[';
    for (const json::value& element : value.get_array())
      append_document(out += std::exchange(separator, ","), element);
    out += ']';
  } else if (value.is_object()) {
    out += '{';
    for (const auto& [name, member] : value.get_object()) {
      append_json_string(out += std::exchange(separator, ","), name);
      append_document(out += ':', member);
    }
    out += '}';
  } else {
    out += json::serialize(value);
  }
}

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
// NOLINTEND(misc-no-recursion)

}  // namespace

json::parse_options deep_json() {
  json::parse_options options;
  options.max_depth = 2048;  // An element that repeats takes two levels.
  return options;
}

json::value parse_json(std::string_view text) { return json::parse(text, {}, deep_json()); }

std::string serialise(const json::value& value) {
  std::string out;
  append_document(out, value);
  return out;
}

json::value values_json(std::span<const db::Metadata> values) {
  std::string text;
  append_values_json(text, values);
  return parse_json(text);
}

std::string summary(const json::value& value) {
  if (value.is_string()) return visible(value.get_string());
  std::string out;
  if (!value.is_null()) append_fields(out, {}, value);
  return out;
}

std::string summary(std::span<const db::Metadata> values) { return summary(values_json(values)); }

}  // namespace ifmap_v1::formats
