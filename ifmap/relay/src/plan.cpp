#include "ifmap/relay/src/plan.hpp"

#include <algorithm>

#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/requests.hpp"
#include "ifmap/protocol/xml.hpp"
#include "ifmap/relay/src/markup.hpp"

namespace ifmap_v1::relay {
namespace {

using db::Pinned;

/// What a search covers in one edition.
struct Covered {
  Pinned::Part part;
  std::optional<Marker> marker;
};

std::optional<Marker> reported_marker(const Search& search, const Edition& edition) {
  return search.report.passes(protocol::marker_name, marker_namespace) ? edition.marker : std::nullopt;
}

std::optional<Covered> cover(const Search& search, const Edition& edition, std::size_t most) {
  const Pinned& graph = edition.graph;
  const auto follows = [&](Pinned::Name link) { return search.follow.passes(link.name, link.xml_namespace); };
  std::optional<Pinned::Part> part = asks_for_everything(search, edition)
                                         ? graph.all(most)
                                         : graph.walk(search.start, search.depth, follows, most);
  if (!part) return std::nullopt;
  const std::optional<Pinned::Place> root = graph.find(edition.root);
  const bool has_root = search.start == edition.root || (root && std::ranges::count(part->nodes, *root) > 0);
  return Covered{std::move(*part), has_root ? reported_marker(search, edition) : std::nullopt};
}

struct Changes {
  Pinned::Delta delta;
  std::optional<Marker> old_marker;
  std::optional<Marker> new_marker;
};

std::optional<Changes> changes_for(const Order& order, std::size_t most) {
  const Edition& known = *order.known;
  const Edition& latest = *order.latest;
  if (asks_for_everything(order.search, latest)) {
    std::optional<Pinned::Delta> delta = latest.graph.since(known.graph, most);
    if (!delta) return std::nullopt;
    return Changes{std::move(*delta), reported_marker(order.search, known),
                   reported_marker(order.search, latest)};
  }
  const std::optional<Covered> before = cover(order.search, known, most);
  const std::optional<Covered> after = before ? cover(order.search, latest, most) : std::nullopt;
  if (!after) return std::nullopt;
  return Changes{latest.graph.since(known.graph, before->part, after->part), before->marker, after->marker};
}

class Planner {
 public:
  Planner(const Order& order, const std::string& stamp)
      : order_{&order}, results_{.report = order.search.report, .stamp = stamp} {}

  void add_snapshot(Covered covered) {
    Section& section = add("searchResult");
    // The start is always found, even if the graph knows nothing of it.
    if (covered.part.nodes.empty()) append_result_item(section.opening, {order_->search.start}, {}, {});
    section.graph = order_->latest->graph;
    section.nodes = std::move(covered.part.nodes);
    section.items = std::move(covered.part.links);
    if (covered.marker) section.closing.insert(0, marker_xml(*covered.marker));
  }

  /// Updates come before deletes, so that a client which applies one item at a time is never left with less
  /// than either state has.
  ///
  /// A new marker comes first. Say the reply merges a batch, its marker 8 and an edit made after that. With
  /// the marker last, a client would believe that the edit is part of 8, and let any other server at 8 undo
  /// it.
  void add_changes(Changes changes) {
    const Edition& known = *order_->known;
    const Edition& latest = *order_->latest;
    if (changes.new_marker && changes.new_marker != changes.old_marker)
      add("updateResult").opening += marker_xml(*changes.new_marker);
    if (!changes.new_marker && changes.old_marker)
      add("deleteResult").opening += marker_xml(*changes.old_marker);
    add_items("deleteResult", std::move(changes.delta.retyped), known);
    add_items("updateResult", std::move(changes.delta.written), latest);
    add_items("updateResult", std::move(changes.delta.grown), latest, known.graph);
    add_items("deleteResult", std::move(changes.delta.shrunk), known, latest.graph);
    add_items("deleteResult", std::move(changes.delta.removed), known);

    // To a client, a delete of the root's id-perms is a purge, which voids the marker before it.
    const Pinned::Name id_perms{"id-perms", contrail_namespace};
    if (changes.new_marker && known.graph.has_property(known.root, id_perms) &&
        !latest.graph.has_property(latest.root, id_perms))
      add("updateResult").opening += marker_xml(*changes.new_marker);
  }

  Results finish() && {
    results_.measure();
    return std::move(results_);
  }

 private:
  Section& add(const std::string& element) {
    Section section{.opening = "<" + element, .closing = "</" + element + ">"};
    if (!order_->name.empty()) protocol::append_attribute(section.opening, "name", order_->name);
    section.opening += '>';
    return results_.sections.emplace_back(std::move(section));
  }

  void add_items(const std::string& element, Pinned::Places items, const Edition& own,
                 std::optional<Pinned> except = {}) {
    std::erase_if(items, [&](Pinned::Place item) {
      const auto [name, xml_namespace] = own.graph.name_of(item);
      return !results_.report.passes(name, xml_namespace);
    });
    if (items.empty()) return;
    Section& section = add(element);
    section.graph = own.graph;
    section.items = std::move(items);
    section.except = std::move(except);
  }

  [[nodiscard]] std::string marker_xml(const Marker& marker) const {
    const db::Item item = protocol::marker_item(marker, order_->latest->root);
    std::string xml;
    append_result_item(xml, item, {&item.metadata, 1}, results_.stamp);
    return xml;
  }

  const Order* order_;
  Results results_;
};

}  // namespace

bool asks_for_everything(const Search& search, const Edition& edition) {
  return search.start == edition.root && search.depth >= protocol::usual_depth && !search.follow.names;
}

std::optional<Results> plan(const Order& order, const std::string& stamp, std::size_t most) {
  Planner planner{order, stamp};
  if (order.known) {
    std::optional<Changes> changes = changes_for(order, most);
    if (!changes) return std::nullopt;
    planner.add_changes(std::move(*changes));
  } else {
    std::optional<Covered> covered = cover(order.search, *order.latest, most);
    if (!covered) return std::nullopt;
    planner.add_snapshot(std::move(*covered));
  }
  return std::move(planner).finish();
}

}  // namespace ifmap_v1::relay
