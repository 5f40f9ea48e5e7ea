#include <algorithm>
#include <map>
#include <unordered_set>

#include "ifmap/contrail/api_questions.hpp"

namespace ifmap_v1::contrail {
namespace {

/// Sorts the objects that a server lacks into those that it should have, and those that nothing attaches to
/// the root. An object's links are published with its id-perms, so a server that has its UUID has it whole.
class Absentees {
 public:
  explicit Absentees(std::span<const db::NodeIdentity> nodes) {
    for (const db::NodeIdentity& node : nodes) {
      if (node.uuid) {
        present_.insert(node.uuid->to_string());
      } else {
        only_linked_to_.insert(node.id);
      }
    }
  }

  [[nodiscard]] bool is_present(const std::string& uuid) const { return present_.contains(uuid); }
  [[nodiscard]] std::size_t attached() const { return attached_.size(); }

  void add(const ApiObject& object) {
    const db::Item* id_perms = object.property("id-perms");
    if (id_perms == nullptr) return;
    id_perms_[object.uuid] = *id_perms;

    bool is_attached = object.hangs_from_the_root() || only_linked_to_.contains(object.id);
    for (const std::string& neighbor : object.neighbors) {
      is_attached = is_attached || is_present(neighbor);
      links_.insert({{object.uuid, neighbor}, {neighbor, object.uuid}});
    }
    if (is_attached) attached_.push_back(object.uuid);
  }

  /// Those that are attached to what the server has, directly or through each other.
  std::vector<db::Item> take_attached(std::size_t most) {
    std::vector<db::Item> items;
    for (std::size_t next = 0; next < attached_.size() && items.size() < most; ++next) {
      const auto object = id_perms_.extract(attached_[next]);
      if (!object) continue;
      items.push_back(object.mapped());
      const auto [first, last] = links_.equal_range(object.key());
      for (const auto& [self, neighbor] : std::ranges::subrange{first, last}) attached_.push_back(neighbor);
    }
    return items;
  }

 private:
  std::unordered_set<std::string> present_;  ///< UUIDs, as are all other strings here.
  std::set<db::NodeId> only_linked_to_;
  std::map<std::string, db::Item> id_perms_;
  std::multimap<std::string, std::string> links_;
  std::vector<std::string> attached_;
};

}  // namespace

std::vector<db::Item> what_is_lacking(ApiSession& api, std::span<const db::NodeIdentity> nodes,
                                      std::size_t most) {
  api.check_cluster(nodes);  // A server that has nothing to check by lacks the top objects.
  Absentees absentees{nodes};
  std::size_t shown = 0;
  std::size_t hidden = 0;
  std::string type_with_hidden;
  for (const std::string& type : api.types()) {
    ApiSession::Listing listing = api.list(type, api.count_all(type));
    shown += listing.objects.size();
    hidden += listing.hidden;
    if (type_with_hidden.empty() && listing.hidden > 0) type_with_hidden = type;
    std::vector<std::string> absent;
    for (ApiObject& object : listing.objects) {
      if (!absentees.is_present(object.uuid)) absent.push_back(std::move(object.uuid));
    }
    in_portions(std::span<const std::string>{absent}, most, [&](ApiSession::Uuids portion) {
      if (absentees.attached() >= most) return;
      for (const ApiObject& object : api.read(type, portion)) absentees.add(object);
    });
    if (absentees.attached() >= most) return absentees.take_attached(most);
  }
  if (!is_negligible(hidden, shown + hidden)) throw hidden_objects(type_with_hidden);
  return absentees.take_attached(most);
}

}  // namespace ifmap_v1::contrail
