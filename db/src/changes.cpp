#include "ifmap/db/changes.hpp"

#include <algorithm>
#include <iterator>

namespace ifmap_v1::db {

std::set<std::string> NodeChange::changed_properties() const {
  std::vector<Metadata> different;
  std::ranges::set_symmetric_difference(before, after, std::back_inserter(different));
  std::set<std::string> names;
  for (Metadata& property : different) names.insert(std::move(property.name));
  return names;
}

}  // namespace ifmap_v1::db
