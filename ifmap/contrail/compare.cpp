#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_set>

#include "ifmap/contrail/api_questions.hpp"
#include "ifmap/contrail/finder.hpp"
#include "ifmap/contrail/same_value.hpp"

namespace ifmap_v1::contrail {
namespace {

/// A request for so many objects stops the API for under 0.1 s, which is what a live delete may have to wait.
constexpr std::size_t objects_per_request = 250;
constexpr std::size_t suspects_per_look = 1000;

db::Item item_of(db::Link link) {
  const auto [one, other] = link.ends();
  return {one.id(), other.id(), link.data().front()};
}

bool is_comparable(const db::Metadata& metadata) {
  return metadata.xml_namespace == contrail_namespace && metadata.cardinality == db::Cardinality::single;
}

/// Reads the API's object for each node of a graph, and lists the items in which the two seem to differ. The
/// objects are read at different moments, so that is only a suspicion.
class Suspects {
 public:
  explicit Suspects(const db::View& graph) : graph_{&graph} {}

  void compare(const ApiObject& object) {
    const std::optional<db::Node> node = graph_->find(object.id.type, object.id.name);
    if (!node) return;
    std::set<const db::Item*> matched;
    const auto match = [&](const db::Item& ours, const db::Item* theirs) {
      matched.insert(theirs);
      if (theirs != nullptr && is_the_same_value(ours.metadata, theirs->metadata))
        agreed_.insert(db::Digest::of(ours).sum);
    };
    for (db::Metadata& each : node->properties()) {
      const db::Item* theirs = object.property(each.name);
      match({object.id, std::nullopt, std::move(each)}, theirs);
    }
    for (const db::Link link : node->links()) {
      if (!object.links.contains(link.other(*node).id())) continue;
      const db::Item ours = item_of(link);
      match(ours, object.own_link(ours));
    }
    // Late in 3.2 Contrail stopped publishing it.
    matched.insert(object.property("perms2"));
    const auto note_if_unmatched = [&](const db::Item& theirs) {
      if (!matched.contains(&theirs)) lacking_.push_back(theirs);
    };
    std::ranges::for_each(object.properties | std::views::values, note_if_unmatched);
    std::ranges::for_each(object.links | std::views::values, note_if_unmatched);
  }

  /// The API's items that the graph lacks.
  [[nodiscard]] const std::vector<db::Item>& lacking() const { return lacking_; }

  /// The graph's items that no object has borne out.
  [[nodiscard]] std::vector<db::Item> unconfirmed() const {
    std::vector<db::Item> items;
    graph_->for_each_item([&](const db::Item& item) {
      const bool is_of_the_root = !item.peer && item.node == config_root();
      if (is_comparable(item.metadata) && !is_of_the_root && !agreed_.contains(db::Digest::of(item).sum))
        items.push_back(item);
    });
    return items;
  }

 private:
  const db::View* graph_;
  std::unordered_set<std::uint64_t> agreed_;
  std::vector<db::Item> lacking_;
};

/// Returns why it could not read some type, or nothing.
std::string read_every_object(ApiSession& api, std::span<const db::NodeIdentity> nodes, Suspects& suspects) {
  std::map<std::string, std::vector<std::string>> uuids_by_type;
  for (const db::NodeIdentity& node : nodes) {
    if (node.uuid && node.id != config_root()) uuids_by_type[node.id.type].push_back(node.uuid->to_string());
  }
  std::string first_doubt;
  for (const auto& [type, uuids] : uuids_by_type) {
    try {
      in_portions(std::span{uuids}, objects_per_request, [&, &of_type = type](ApiSession::Uuids portion) {
        for (const ApiObject& object : api.read(of_type, portion)) suspects.compare(object);
      });
    } catch (const Doubt& doubt) {
      if (first_doubt.empty()) first_doubt = doubt.what();
    }
  }
  return first_doubt;
}

/// Nothing if the suspicion was wrong.
std::optional<Discrepancy> discrepancy_of(const db::Item& suspect, bool is_in_the_graph,
                                          const Finder::Finding& finding) {
  if (is_in_the_graph && finding.existence == Existence::gone) return Discrepancy{suspect};
  if (finding.existence != Existence::exists || finding.item == nullptr) return std::nullopt;
  if (!is_in_the_graph) return Discrepancy{std::nullopt, *finding.item};
  if (is_the_same_value(suspect.metadata, finding.item->metadata)) return std::nullopt;
  return Discrepancy{suspect, *finding.item};
}

}  // namespace

SourceOfTruth::Comparison compare(ApiSession& api, const db::View& graph, std::size_t most) {
  std::vector<db::NodeIdentity> nodes;
  graph.for_each_node([&](db::Node node) { nodes.push_back({node.id(), node.uuid()}); });
  SourceOfTruth::Comparison comparison;
  std::vector<Discrepancy>& found = comparison.discrepancies;
  for (db::Item& item : what_is_lacking(api, nodes, most)) {
    // An object that has been made again shows below, as an edit of its id-perms.
    const std::optional<db::Node> namesake = graph.find(item.node.type, item.node.name);
    if (!namesake || !namesake->uuid()) found.push_back({.in_database = std::move(item)});
  }
  if (found.size() >= most) return comparison;

  Suspects suspects{graph};
  comparison.doubt = read_every_object(api, nodes, suspects);
  std::string why_passed_over;
  const auto look_again = [&](std::span<const db::Item> items, bool are_in_the_graph) {
    in_portions(items, suspects_per_look, [&](std::span<const db::Item> portion) {
      if (found.size() >= most) return;
      Finder finder{api, graph, portion};
      for (const db::Item& item : portion) {
        const Finder::Finding finding = finder.judge(item);
        if (finding.existence == Existence::unknown) ++comparison.passed_over;
        std::optional<Discrepancy> discrepancy = discrepancy_of(item, are_in_the_graph, finding);
        if (discrepancy && found.size() < most) found.push_back(std::move(*discrepancy));
      }
      if (why_passed_over.empty()) why_passed_over = finder.doubt();
    });
  };
  look_again(suspects.unconfirmed(), true);
  look_again(suspects.lacking(), false);
  if (comparison.doubt.empty() && !is_negligible(comparison.passed_over, graph.counts().items()))
    comparison.doubt = why_passed_over;
  return comparison;
}

}  // namespace ifmap_v1::contrail
