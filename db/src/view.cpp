#include "ifmap/db/view.hpp"

#include <algorithm>
#include <iterator>

#include "db/internal/id_perms.hpp"
#include "db/src/graph_state.hpp"
#include "db/src/sorting.hpp"

namespace ifmap_v1::db {

std::string_view Node::type() const { return store_->node_key(slot_).type; }
std::string_view Node::name() const { return store_->node_key(slot_).name; }
NodeId Node::id() const { return id_of(store_->node_key(slot_)); }

std::optional<Value> Node::property(std::string_view name) const {
  const Slot item = store_->find_property(slot_, name);
  if (item == no_slot) return std::nullopt;
  return unpack_first(store_->values(item));
}

std::optional<Uuid> Node::uuid() const {
  const Slot item = store_->find_property(slot_, id_perms);
  return item == no_slot ? std::nullopt : uuid_in(store_->values(item).bytes);
}

std::vector<Value> Node::select(std::string_view path) const {
  const std::string_view name = path.substr(0, path.find('/'));
  const Slot item = store_->find_property(slot_, name);
  std::vector<Value> found;
  if (item == no_slot) return found;
  for (const Value& value : unpack(store_->values(item))) {
    std::ranges::move(detail::select(value, path.substr(std::min(name.size() + 1, path.size()))),
                      std::back_inserter(found));
  }
  return found;
}

std::vector<Metadata> Node::properties() const { return store_->properties(slot_); }

std::vector<Link> Node::links() const {
  std::vector<Link> found;
  store_->for_each_link(slot_, std::nullopt, [&](Slot link) { found.push_back({*store_, link}); });
  return found;
}

std::vector<Link> Node::links(std::string_view link_type) const {
  std::vector<Link> found;
  store_->for_each_link(slot_, link_type, [&](Slot link) { found.push_back({*store_, link}); });
  return found;
}

std::vector<Node> Node::neighbors(std::string_view link_type) const {
  std::vector<Node> found;
  store_->for_each_link(slot_, link_type,
                        [&](Slot link) { found.push_back(Link{*store_, link}.other(*this)); });
  return found;
}

std::string_view Link::type() const { return store_->item_name(slot_); }
LinkId Link::id() const { return link_id(store_->item_key(slot_)); }
Value Link::value() const { return unpack_first(store_->values(slot_)); }
std::vector<Metadata> Link::data() const { return store_->metadata(slot_); }

std::array<Node, 2> Link::ends() const {
  auto [a, b] = store_->ends(slot_);
  if (store_->node_key(b) < store_->node_key(a)) std::swap(a, b);
  return {Node{*store_, a}, Node{*store_, b}};
}

Node Link::other(Node end) const {
  const auto [a, b] = store_->ends(slot_);
  return {*store_, a == end.slot_ ? b : a};
}

View::View(GraphState& graph) : graph_{&graph}, reader_{std::this_thread::get_id()} {
  graph_->lock.lock_shared(reader_);
}

View::~View() { graph_->lock.unlock_shared(reader_); }

Counts View::counts() const { return graph_->store.counts(); }

TypeCounts View::counts_by_type() const { return graph_->store.counts_by_type(); }

void View::for_each_node(const std::function<void(Node)>& visit) const {
  graph_->store.for_each_node([&](Slot node) { visit({graph_->store, node}); });
}

std::optional<Node> View::find(std::string_view type, std::string_view name) const& {
  const Slot node = graph_->store.find(NodeKey{type, name});
  if (node == no_slot) return std::nullopt;
  return Node{graph_->store, node};
}

std::optional<Node> View::find(Uuid uuid) const& {
  const Slot node = graph_->store.find(uuid);
  if (node == no_slot) return std::nullopt;
  return Node{graph_->store, node};
}

std::vector<Node> View::nodes() const& {
  std::vector<Node> found;
  for (const Slot node : sorted_nodes(graph_->store)) found.push_back({graph_->store, node});
  return found;
}

std::vector<Node> View::nodes(std::string_view type, std::string_view prefix) const& {
  const auto& index = graph_->store.nodes_by_name();
  std::vector<Node> found;
  for (auto entry = index.lower_bound({type, prefix});
       entry != index.end() && entry->first.type == type && entry->first.name.starts_with(prefix); ++entry) {
    found.push_back({graph_->store, entry->second});
  }
  return found;
}

std::vector<Link> View::links() const& {
  std::vector<Link> found;
  for (const Slot link : sorted_links(graph_->store)) found.push_back({graph_->store, link});
  return found;
}

void View::for_each_item(const std::function<void(const Item&)>& visit) const {
  const Store& store = graph_->store;
  for (const Node node : nodes()) {
    std::vector<Metadata> remote;
    store.for_each_property(node.slot_, [&](Slot item) {
      if (store.is_remote(item)) std::ranges::move(store.metadata(item), std::back_inserter(remote));
    });
    std::ranges::sort(remote);
    for (Metadata& property : remote) visit({node.id(), std::nullopt, std::move(property)});
  }
  for (const Link link : links()) {
    if (!store.is_remote(link.slot_)) continue;
    const auto [a, b] = link.ends();
    for (Metadata& data : link.data()) visit({a.id(), b.id(), std::move(data)});
  }
}

}  // namespace ifmap_v1::db
