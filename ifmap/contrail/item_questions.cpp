// The two questions that are about given items.

#include "ifmap/contrail/api_questions.hpp"
#include "ifmap/contrail/finder.hpp"
#include "ifmap/contrail/same_value.hpp"

namespace ifmap_v1::contrail {
namespace {

void check_cluster_of(const db::View& graph, ApiSession& api) {
  std::vector<db::NodeIdentity> tops;
  for (const std::string_view type : top_types) {
    for (const db::Node node : graph.nodes(type)) tops.push_back({node.id(), node.uuid()});
  }
  if (!api.check_cluster(tops))
    throw Doubt{
        "the graph has no global-system-config or domain with a UUID, to show that it is this cluster's"};
}

std::optional<db::Value> value_in(const db::View& graph, const db::Item& item) {
  const db::Metadata& name = item.metadata;
  if (!item.peer) {
    const std::optional<db::Node> node = graph.find(item.node.type, item.node.name);
    return node ? node->property(name.name) : std::nullopt;
  }
  const std::optional<db::Link> link = graph.find_link(
      {name.name, {std::min(item.node, *item.peer), std::max(item.node, *item.peer)}, name.xml_namespace});
  return link ? std::optional{link->value()} : std::nullopt;
}

Currency currency_of(const db::Item& item, const Finder::Finding& finding, const db::View& graph) {
  if (finding.existence == Existence::gone) return Currency::outdated;
  if (finding.item == nullptr) {
    const bool is_of_an_object =
        finding.existence == Existence::unknown && item.metadata.xml_namespace == contrail_namespace;
    return is_of_an_object ? Currency::unknown : Currency::not_compared;
  }
  if (!is_the_same_value(item.metadata, finding.item->metadata)) return Currency::outdated;
  // It cannot choose between two values that differ only in what is not compared.
  db::Metadata rival = item.metadata;
  rival.value = value_in(graph, item).value_or(rival.value);
  return rival != item.metadata && is_the_same_value(rival, item.metadata) ? Currency::not_compared
                                                                           : Currency::current;
}

}  // namespace

SourceOfTruth::Answer which_exist(ApiSession& api, std::span<const db::Item> items, const db::View& graph) {
  check_cluster_of(graph, api);
  Finder finder{api, graph, items};
  SourceOfTruth::Answer answer;
  for (const db::Item& item : items) answer.items.push_back(finder.judge(item).existence);
  answer.doubt = finder.doubt();
  return answer;
}

std::vector<Currency> which_are_current(ApiSession& api, std::span<const db::Item> items,
                                        const db::View& graph) {
  check_cluster_of(graph, api);
  Finder finder{api, graph, items};
  std::vector<Currency> answer;
  for (const db::Item& item : items) answer.push_back(currency_of(item, finder.judge(item), graph));
  return answer;
}

}  // namespace ifmap_v1::contrail
