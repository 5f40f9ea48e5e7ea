#include <algorithm>
#include <map>
#include <set>

#include "db/internal/backlog.hpp"
#include "db/internal/id_perms.hpp"
#include "ifmap/formats/excerpt.hpp"

namespace ifmap_v1 {
namespace {

template <class Id>
using Contents = std::map<Id, std::vector<db::Metadata>>;

template <class OneChange, class Id>
void move_to(Contents<Id> now, Contents<Id>& held, db::Changes& changes) {
  for (const auto& [id, after] : now) {
    const auto before = held.extract(id);
    if (!before) {
      changes.emplace_back(OneChange{db::ChangeKind::added, id, {}, after});
    } else if (before.mapped() != after) {
      changes.emplace_back(OneChange{db::ChangeKind::changed, id, before.mapped(), after,
                                     db::has_new_uuid(before.mapped(), after)});
    }
  }
  for (const auto& [id, before] : held) changes.emplace_back(OneChange{db::ChangeKind::deleted, id, before});
  held = std::move(now);
}

/// A copy of what is around a node. Any change nearby can move its rim, so it is then taken again and
/// compared.
class Neighbourhood {
 public:
  Neighbourhood(const db::Graph& graph, Selector selector) : graph_{&graph}, selector_{std::move(selector)} {}

  db::Changes follow(const db::Changes& everywhere) {
    const db::View view = graph_->read();
    std::set<db::NodeId> centres;
    for (const db::Node node : formats::nodes_called(view, selector_.around)) centres.insert(node.id());
    if (centres == centres_ &&
        std::ranges::none_of(everywhere, std::bind_front(&Neighbourhood::is_near, this)))
      return {};
    centres_ = std::move(centres);

    const formats::Excerpt excerpt{view, selector_};
    reached_.clear();
    for (const db::Node node : excerpt.reached) reached_.insert(node.id());
    Contents<db::NodeId> nodes;
    for (const db::Node node : excerpt.nodes) nodes.emplace(node.id(), node.properties());
    Contents<db::LinkId> links;
    for (const db::Link link : excerpt.links) links.emplace(link.id(), link.data());

    db::Changes changes;
    move_to<db::NodeChange>(std::move(nodes), nodes_, changes);
    move_to<db::LinkChange>(std::move(links), links_, changes);
    db::order_for_delivery(changes);
    return changes;
  }

 private:
  [[nodiscard]] bool is_near(const db::Change& change) const {
    if (const auto* node = std::get_if<db::NodeChange>(&change)) return reached_.contains(node->id);
    const auto& [one, other] = std::get<db::LinkChange>(change).id.ends;
    return reached_.contains(one) || reached_.contains(other);
  }

  const db::Graph* graph_;
  Selector selector_;
  std::set<db::NodeId> centres_;
  std::set<db::NodeId> reached_;
  Contents<db::NodeId> nodes_;
  Contents<db::LinkId> links_;
};

db::Changes admitted(const Selector& selector, const db::Changes& changes) {
  db::Changes chosen;
  std::ranges::copy_if(changes, std::back_inserter(chosen), [&](const db::Change& change) {
    if (const auto* node = std::get_if<db::NodeChange>(&change))
      return formats::admits(selector, formats::order_of(node->id));
    const db::LinkId& link = std::get<db::LinkChange>(change).id;
    return formats::admits(selector, link.type, formats::order_of(link.ends[0]),
                           formats::order_of(link.ends[1]));
  });
  return chosen;
}

}  // namespace

db::Feed subscribe(const db::Graph& graph, Selector selector, db::OnChanges on_changes) {
  if (selector.is_everything()) return graph.subscribe({}, std::move(on_changes));
  Neighbourhood around{graph, selector};
  return graph.subscribe({}, [selector = std::move(selector), around = std::move(around),
                              on_changes = std::move(on_changes)](const db::Changes& all) mutable {
    const db::Changes chosen = selector.around.empty() ? admitted(selector, all) : around.follow(all);
    if (!chosen.empty()) on_changes(chosen);
  });
}

}  // namespace ifmap_v1
