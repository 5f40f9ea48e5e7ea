#include "ifmap/db/value.hpp"

#include <sstream>

#include <pugixml.hpp>

#include "base/number.hpp"

namespace ifmap_v1::db {
namespace {

pugi::xml_node parse(pugi::xml_document& document, const Value& value) {
  const std::string xml = "<v" + value.attributes + ">" + value.content + "</v>";
  document.load_string(xml.c_str(), pugi::parse_escapes | pugi::parse_ws_pcdata);
  return document.first_child();
}

/// The reverse of parse().
Value value_of(pugi::xml_node element) {
  pugi::xml_document scratch;
  pugi::xml_node bare = scratch.append_child("v");
  for (const pugi::xml_attribute attribute : element.attributes()) bare.append_copy(attribute);
  std::ostringstream tag;
  bare.print(tag, "", pugi::format_raw);
  std::ostringstream content;
  for (const pugi::xml_node child : element.children()) child.print(content, "", pugi::format_raw);
  const std::string_view attributes = tag.view().substr(2, tag.view().size() - 4);  // Between `<v` and `/>`.
  return {std::string{attributes}, std::move(content).str()};
}

/// Numbers and booleans may have white space around them.
std::string trimmed(const Value& value, std::string_view path) {
  std::string text = detail::to_text(value, path);
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  return text.erase(0, text.find_first_not_of(" \t\r\n"));
}

template <class Number>
Number to_number(const Value& value, std::string_view path, const std::string& kind) {
  const std::string text = trimmed(value, path);
  if (const std::optional<Number> number = number_in<Number>(text)) return *number;
  throw WrongType{path, "'" + text + "' is not " + kind};
}

}  // namespace

WrongType::WrongType(std::string_view path, std::string_view problem)
    : std::runtime_error{std::string{path.empty() ? "the value" : path}.append(": ").append(problem)} {}

WrongType::WrongType(const WrongType& error, std::string_view owner)
    : std::runtime_error{std::string{error.what()}.append(", in ").append(owner)} {}

std::string Value::text() const {
  if (content.find_first_of("<&") == std::string::npos) return content;
  pugi::xml_document document;
  std::string result;
  for (const pugi::xml_node child : parse(document, *this).children()) result += child.value();
  return result;
}

std::vector<Value> detail::select(const Value& value, std::string_view path) {
  if (path.empty()) return {value};
  pugi::xml_document document;
  std::vector<pugi::xml_node> reached{parse(document, value)};
  std::istringstream steps{std::string{path}};
  for (std::string step; std::getline(steps, step, '/');) {
    for (const pugi::xml_node element : std::exchange(reached, {})) {
      if (!step.starts_with('@')) {
        const auto children = element.children(step.c_str());
        reached.insert(reached.end(), children.begin(), children.end());
      } else if (const pugi::xml_attribute attribute = element.attribute(&step[1])) {
        reached.push_back(document.append_child("attribute"));
        reached.back().text().set(attribute.value());
      }
    }
  }
  std::vector<Value> values;
  values.reserve(reached.size());
  for (const pugi::xml_node element : reached) values.push_back(value_of(element));
  return values;
}

std::string detail::to_text(const Value& value, std::string_view path) {
  if (value.content.find('<') != std::string::npos) throw WrongType{path, "it holds elements, not text"};
  return value.text();
}

bool detail::to_bool(const Value& value, std::string_view path) {
  const std::string text = trimmed(value, path);
  // Publishers written in Python also send True and False.
  if (text == "true" || text == "True" || text == "1") return true;
  if (text == "false" || text == "False" || text == "0") return false;
  throw WrongType{path, "'" + text + "' is not a boolean"};
}

double detail::to_double(const Value& value, std::string_view path) {
  return to_number<double>(value, path, "a number");
}

std::int64_t detail::to_signed(const Value& value, std::string_view path) {
  return to_number<std::int64_t>(value, path, "a whole number");
}

std::uint64_t detail::to_unsigned(const Value& value, std::string_view path) {
  return to_number<std::uint64_t>(value, path, "an unsigned whole number");
}

}  // namespace ifmap_v1::db
