#include "db/internal/access.hpp"
#include "ifmap/formats/excerpt.hpp"

namespace ifmap_v1 {
namespace {

bool is_admitted(const Selector& selector, const db::Change& change) {
  if (const auto* node = std::get_if<db::NodeChange>(&change))
    return formats::admits(selector, formats::order_of(node->id));
  const db::LinkId& link = std::get<db::LinkChange>(change).id;
  return formats::admits(selector, link.type, formats::order_of(link.ends[0]),
                         formats::order_of(link.ends[1]));
}

}  // namespace

db::Feed subscribe(const db::Graph& graph, Selector selector, db::OnChanges on_changes,
                   std::size_t most_per_call) {
  db::Consumer consumer = db::Consumer::of(std::move(on_changes));
  consumer.most_per_call = most_per_call;
  std::optional<db::Reach> reach = formats::reach_of(selector);
  if (reach) consumer.options.name = selector.share.empty() ? selector.around : selector.share;
  if (!selector.types.empty() || !selector.name.empty())
    consumer.admits = std::bind_front(is_admitted, std::move(selector));
  if (!reach) return db::Access::subscribe(graph, {.most_per_call = most_per_call}, std::move(consumer));
  return db::Access::subscribe_subgraph(graph, std::move(*reach), std::move(consumer));
}

}  // namespace ifmap_v1
