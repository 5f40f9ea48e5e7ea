#include "ifmap/db/dependencies.hpp"

#include <utility>

namespace ifmap_v1::db {
namespace {

class Propagation {
 public:
  Propagation(const View& view, std::span<const DependencyRule> rules) : view_{&view}, rules_{rules} {}

  Affected run(const Changes& changes) && {
    for (const Change& change : changes) {
      if (const auto* node = std::get_if<NodeChange>(&change)) {
        affected_.nodes.insert(node->id);
        reach(node->id, itself);
        continue;
      }
      const LinkId& link = std::get<LinkChange>(change).id;
      affected_.links.insert(link);
      for (const NodeId& end : link.ends) reach(end, link.type);
    }
    while (!waiting_.empty()) {
      for (const auto& [node, via] : std::exchange(waiting_, {})) apply_rules(node, via);
    }
    return std::move(affected_);
  }

 private:
  using Arrival = std::pair<NodeId, std::string>;

  /// Each way of reaching a node counts once, which ends cycles.
  void reach(const NodeId& node, const std::string& via) {
    if (arrived_.emplace(node, via).second) waiting_.emplace_back(node, via);
  }

  void apply_rules(const NodeId& id, const std::string& via) {
    for (const DependencyRule& rule : rules_) {
      if (rule.type != id.type || rule.via != via) continue;
      affected_.nodes.insert(id);
      const std::optional<Node> node = view_->find(id.type, id.name);
      if (!node) return;
      for (const std::string& type : rule.follow) {
        for (const Link link : node->links(type)) {
          affected_.links.insert(link.id());
          reach(link.other(*node).id(), type);
        }
      }
    }
  }

  const View* view_;
  std::span<const DependencyRule> rules_;
  Affected affected_;
  std::set<Arrival> arrived_;
  std::vector<Arrival> waiting_;
};

}  // namespace

Affected affected_by(const View& view, const Changes& changes, std::span<const DependencyRule> rules) {
  return Propagation{view, rules}.run(changes);
}

}  // namespace ifmap_v1::db
