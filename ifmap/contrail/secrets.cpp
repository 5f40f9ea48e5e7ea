#include "ifmap/contrail/secrets.hpp"

#include <cstring>
#include <ranges>
#include <utility>

#include <boost/algorithm/string/predicate.hpp>

namespace ifmap_v1::contrail {
namespace {

/// Without a namespace's prefix, an attribute's `@` or an index.
std::string_view bare_name(std::string_view step) {
  step = step.substr(0, step.find('['));
  return step.substr(step.find_last_of(":@") + 1);
}

/// A `key` elsewhere is the name in a pair of key and value.
bool is_secret(std::string_view parent, std::string_view name) {
  return boost::iends_with(name, "password") || name == "v2-community" ||
         (name == "key" && parent == "key-items");
}

void mask(boost::json::value& secret) {
  if (!secret.is_null()) secret = "***";  // That a password is empty is worth seeing.
}

// NOLINTNEXTLINE(misc-no-recursion): the readers limit the depth
void mask_below(boost::json::value& value, std::string_view parent) {
  if (boost::json::array* repeats = value.if_array()) {
    for (boost::json::value& each : *repeats) mask_below(each, parent);
  } else if (boost::json::object* members = value.if_object()) {
    for (boost::json::key_value_pair& member : *members) {
      const std::string_view name = bare_name(member.key());
      if (is_secret(parent, name)) {
        mask(member.value());
      } else {
        mask_below(member.value(), name);
      }
    }
  }
}

}  // namespace

void mask_secrets(boost::json::value& value, std::string_view path) {
  std::string_view name;
  for (const auto step : std::views::split(path, '/')) {
    const std::string_view parent = std::exchange(name, bare_name({step.begin(), step.end()}));
    if (is_secret(parent, name)) return mask(value);
  }
  mask_below(value, name);
}

bool may_hold_a_secret(const db::Metadata& metadata) {
  const auto names_one = [](const std::string& text) {
    return strcasestr(text.c_str(), "password") != nullptr ||
           text.find("v2-community") != std::string::npos || text.find("key-items") != std::string::npos;
  };
  return names_one(metadata.name) || names_one(metadata.value.attributes) ||
         names_one(metadata.value.content);
}

}  // namespace ifmap_v1::contrail
