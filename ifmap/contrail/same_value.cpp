#include "ifmap/contrail/same_value.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <boost/algorithm/string/trim.hpp>
#include <pugixml.hpp>

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::contrail {
namespace {

/// Whether it says the same as no such element. Booleans have become numbers by now.
bool is_a_default(std::string_view name, std::string_view text) {
  // Those of the schemas from 2.20 to 3.2 that are not simply 0.
  static const std::multimap<std::string_view, std::string_view> defaults{
      {"admin-state", "1"},
      {"alloc-unit", "1"},
      {"destination-ip", "1"},
      {"destination-port", "1"},
      {"enable-dhcp", "1"},
      {"end-of-rib-timeout", "300"},
      {"end-port", "65535"},
      {"hold-time", "0"},
      {"hold-time", "90"},
      {"ip-protocol", "1"},
      {"juniper-header", "1"},
      {"load-balance-decision", "field-hash"},
      {"long-lived-restart-time", "300"},
      {"max-instances", "1"},
      {"owner-access", "7"},
      {"port-end", "50512"},
      {"port-start", "50000"},
      {"restart-time", "300"},
      {"source-ip", "1"},
      {"source-port", "1"},
      {"version", "1"},
      {"version", "2"},
      {"weight", "1"}};
  const auto [first, last] = defaults.equal_range(name);
  if (text.empty() || (first == last && text == "0")) return true;
  return std::any_of(first, last, [&](const auto& each) { return each.second == text; });
}

std::string plain_text(std::string text) {
  std::erase(text, '\r');
  boost::trim(text);
  if (text == "true" || text == "True") return "1";
  return text == "false" || text == "False" ? "0" : text;
}

/// `metadata` is the name of the element's parent, if that is the whole value.
bool is_compared(std::string_view metadata, std::string_view element) {
  // From 3.1 on, servers have no more of id-perms than this.
  if (metadata == db::id_perms) return element == "uuid" || element == "enable";
  // The API masks it, and the publisher does not.
  return metadata != "physical-router-user-credentials" || element != "password";
}

/// A text that is equal for two elements that say the same.
// NOLINTNEXTLINE(misc-no-recursion): the readers limit the depth
std::string essence_of(pugi::xml_node element, std::string_view metadata = {}) {
  std::map<std::string, std::vector<std::string>> children;
  for (const pugi::xml_node child : element.children()) {
    std::string name = child.name();
    std::ranges::replace(name, '_', '-');
    if (child.type() == pugi::node_element && is_compared(metadata, name))
      children[name].push_back(essence_of(child));
  }
  std::string essence = plain_text(element.text().get());
  for (auto& [name, repeats] : children) {
    if (repeats.size() == 1 && is_a_default(name, repeats.front())) continue;
    if (name == "key-value-pair") std::ranges::sort(repeats);  // The database keeps them as a map.
    // No text has these two bytes.
    for (const std::string& each : repeats) essence.append(name).append("\1").append(each).append("\2");
  }
  return essence;
}

std::string essence_of(const db::Metadata& metadata) {
  pugi::xml_document document;
  document.load_string(("<v>" + metadata.value.content + "</v>").c_str());
  return essence_of(document.first_child(), metadata.name);
}

}  // namespace

bool is_the_same_value(const db::Metadata& one, const db::Metadata& other) {
  return one.value.content == other.value.content || essence_of(one) == essence_of(other);
}

}  // namespace ifmap_v1::contrail
