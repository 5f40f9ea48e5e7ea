#include "ifmap/contrail/api_object.hpp"

#include <algorithm>
#include <ranges>

#include <boost/algorithm/string/case_conv.hpp>

#include "base/json_fields.hpp"
#include "ifmap/protocol/timestamp.hpp"

namespace ifmap_v1::contrail {
namespace {

namespace json = boost::json;

/// Throws std::invalid_argument, or Boost's error, for a value of another type.
std::string text_of(const json::value& value) { return std::string{value.as_string()}; }

void read_neighbors(const json::value& fields, ApiObject& object) {
  for (const auto& [name, value] : fields.as_object()) {
    if (value.is_null()) continue;
    if (name == "parent_uuid") object.neighbors.insert(text_of(value));
    if (name.ends_with("_back_refs")) {
      object.is_referred_to = object.is_referred_to || !value.as_array().empty();
    } else if (name.ends_with("_refs")) {
      for (const json::value& each : value.as_array()) object.neighbors.insert(text_of(field(each, "uuid")));
    }
  }
}

}  // namespace

std::optional<ApiObject> ApiObject::read(const std::string& type, const json::value& fields) {
  try {
    ApiObject object{node_of(type, fields), text_of(field(fields, "uuid"))};
    read_neighbors(fields, object);
    for (db::Item& item : items_of(type, fields)) {
      if (item.peer) {
        db::NodeId other_end = item.node == object.id ? *item.peer : item.node;
        object.links.emplace(std::move(other_end), std::move(item));
      } else {
        std::string name = boost::to_lower_copy(item.metadata.name);
        object.properties.emplace(std::move(name), std::move(item));
      }
    }
    if (const json::string* time = field(field(fields, "id_perms"), "last_modified").if_string())
      object.modified_at = protocol::parse_timestamp(*time, {});
    return object;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  } catch (const json::system_error&) {
    return std::nullopt;
  }
}

const db::Item* ApiObject::property(std::string_view name) const {
  std::string key = boost::to_lower_copy(std::string{name});
  std::ranges::replace(key, '_', '-');
  const auto found = properties.find(key);
  return found == properties.end() ? nullptr : &found->second;
}

const db::Item* ApiObject::own_link(const db::Item& link) const {
  const auto [first, last] = links.equal_range(link.node == id ? link.peer.value() : link.node);
  for (const db::Item& own : std::ranges::subrange{first, last} | std::views::values) {
    const std::string& name = link.metadata.name;
    if (name == own.metadata.name || name != link_name(own.peer.value().type, own.node.type)) return &own;
  }
  return nullptr;
}

}  // namespace ifmap_v1::contrail
