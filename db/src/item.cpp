#include "ifmap/db/item.hpp"

#include <algorithm>
#include <iterator>

namespace ifmap_v1::db {

std::vector<Value> detail::select(std::span<const Metadata> values, std::string_view path) {
  const std::string_view name = path.substr(0, path.find('/'));
  const std::string_view inside = path.substr(std::min(name.size() + 1, path.size()));
  std::vector<Value> found;
  for (const Metadata& each : values) {
    if (each.name == name) std::ranges::move(select(each.value, inside), std::back_inserter(found));
  }
  return found;
}

}  // namespace ifmap_v1::db
