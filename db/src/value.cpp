#include <pugixml.hpp>

#include "ifmap/db/item.hpp"

namespace ifmap::db {

std::string Value::text() const {
  if (content.find_first_of("<&") == std::string::npos) return content;
  pugi::xml_document document;
  document.load_string(content.c_str(), pugi::parse_fragment | pugi::parse_escapes | pugi::parse_ws_pcdata);
  std::string result;
  for (const pugi::xml_node child : document.children()) result += child.value();
  return result;
}

}  // namespace ifmap::db
