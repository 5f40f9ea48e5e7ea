#include "db/reconcile/src/difference.hpp"

#include <algorithm>

namespace ifmap_v1::reconcile {
namespace {

constexpr const char* needs_confirmation = "it stays as it is until the graph is confirmed";

/// Whether children may be built on it. A parent that we do not manage only has to be there.
bool is_in_place(const std::string& key, const Objects& desired, const Objects& observed) {
  const auto found = observed.find(key);
  const auto wanted = desired.find(key);
  if (found == observed.end()) return false;
  if (wanted == desired.end()) return !found->second.is_ours;
  return found->second.is_ours && found->second.value == wanted->second.value;
}

void add_removals(Difference& difference, const Objects& desired, Standing standing,
                  const Objects& observed) {
  std::map<std::string_view, std::string_view> a_child_of;
  for (const auto& [key, object] : observed) {
    for (const std::string& parent : object.needs) a_child_of.emplace(parent, key);
  }
  for (const auto& [key, object] : observed) {
    if (!object.is_ours || desired.contains(key)) continue;
    if (standing != Standing::confirmed) {
      difference.blocked[key] = needs_confirmation;
    } else if (const auto child = a_child_of.find(key); child != a_child_of.end()) {
      difference.blocked[key] = "it is still needed by " + std::string{child->second};
    } else {
      difference.ready.push_back({Operation::Kind::remove, key, object});
    }
  }
}

}  // namespace

Difference::Difference(const Objects& desired, Standing standing, const Objects& observed) {
  add_removals(*this, desired, standing, observed);
  const auto is_missing = [&](const std::string& key) { return !is_in_place(key, desired, observed); };
  for (const auto& [key, object] : desired) {
    if (!is_missing(key)) continue;
    const auto found = observed.find(key);
    const bool exists = found != observed.end();
    if (exists && !found->second.is_ours) {
      blocked[key] = "the device has one that is not ours";
    } else if (exists && standing != Standing::confirmed) {
      blocked[key] = needs_confirmation;
    } else if (const auto parent = std::ranges::find_if(object.needs, is_missing);
               parent != object.needs.end()) {
      blocked[key] = "it waits for " + *parent;
    } else {
      ready.push_back(
          {exists ? Operation::Kind::update : Operation::Kind::create, key, {object.value, object.needs}});
    }
  }
}

}  // namespace ifmap_v1::reconcile
