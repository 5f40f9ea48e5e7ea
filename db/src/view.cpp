#include "ifmap/db/view.hpp"

#include <algorithm>

#include "db/internal/id_perms.hpp"
#include "db/src/graph_state.hpp"
#include "db/src/store/digester.hpp"
#include "db/src/store/sorting.hpp"

namespace ifmap_v1::db {

std::string_view Node::type() const { return store_->node_key(slot_).type; }
std::string_view Node::name() const { return store_->node_key(slot_).name; }
NodeId Node::id() const { return id_of(store_->node_key(slot_)); }

std::optional<Value> Node::property(std::string_view name) const {
  const Slot item = store_->find_property(slot_, name);
  if (item == no_slot) return std::nullopt;
  return store_->value(item);
}

std::optional<Uuid> Node::uuid() const {
  const Slot item = store_->find_property(slot_, id_perms);
  return item == no_slot ? std::nullopt : store_->uuid_of(item);
}

std::vector<Metadata> Node::property_at(std::string_view path) const {
  const Slot item = store_->find_property(slot_, path.substr(0, path.find('/')));
  return item == no_slot ? std::vector<Metadata>{} : store_->metadata(item);
}

std::vector<Metadata> Node::properties() const { return store_->properties(slot_); }

std::vector<Link> Node::links() const {
  std::vector<Link> found;
  store_->for_each_link(slot_, std::nullopt,
                        [&](const Edge& edge) { found.push_back({*store_, edge.item}); });
  return found;
}

std::vector<Link> Node::links(std::string_view link_type) const {
  std::vector<Link> found;
  store_->for_each_link(slot_, link_type, [&](const Edge& edge) { found.push_back({*store_, edge.item}); });
  return found;
}

std::vector<Node> Node::neighbors(std::string_view link_type) const {
  std::vector<Node> found;
  store_->for_each_link(slot_, link_type, [&](const Edge& edge) { found.push_back({*store_, edge.peer}); });
  return found;
}

std::string_view Link::type() const { return store_->item_name(slot_); }
LinkId Link::id() const { return link_id(store_->item_key(slot_)); }
Value Link::value() const { return store_->value(slot_); }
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

View::View(GraphState& graph)
    : graph_{&graph}, reader_{current_reader()}, store_{&graph.readers.enter(reader_)} {}

View::~View() { graph_->readers.leave(reader_); }

Counts View::counts() const { return store_->counts(); }

Digest View::digest() const { return digest_of(*store_); }
TypeCounts View::counts_by_type() const { return store_->counts_by_type(); }

void View::for_each_node(const std::function<void(Node)>& visit) const {
  store_->for_each_node([&](Slot node) { visit({*store_, node}); });
}

std::optional<Node> View::find(std::string_view type, std::string_view name) const& {
  const Slot node = store_->find(NodeKey{type, name});
  if (node == no_slot) return std::nullopt;
  return Node{*store_, node};
}

std::optional<Node> View::find(Uuid uuid) const& {
  const Slot node = store_->find(uuid);
  if (node == no_slot) return std::nullopt;
  return Node{*store_, node};
}

std::optional<Link> View::find_link(const LinkId& id) const& {
  const Slot link = store_->find(ItemKey{key_of(id.ends[0]), key_of(id.ends[1]), id.type, id.xml_namespace});
  if (link == no_slot) return std::nullopt;
  return Link{*store_, link};
}

std::vector<Node> View::nodes() const& {
  std::vector<Node> found;
  for (const Slot node : sorted_nodes(*store_)) found.push_back({*store_, node});
  return found;
}

std::vector<Node> View::nodes(std::string_view type, std::string_view prefix) const& {
  std::vector<Node> found;
  store_->scan_by_name({type, prefix}, [&](Slot node) {
    const NodeKey key = store_->node_key(node);
    const bool fits = key.type == type && key.name.starts_with(prefix);
    if (fits) found.push_back({*store_, node});
    return fits;
  });
  return found;
}

std::vector<Link> View::links() const& {
  std::vector<Link> found;
  for (const Slot link : sorted_links(*store_)) found.push_back({*store_, link});
  return found;
}

void View::for_each_item(const std::function<void(const Item&)>& visit) const {
  const Store& store = *store_;
  Item item;  // Used again, with the memory of its strings.
  std::vector<Metadata> values;
  const auto visit_values = [&] {
    for (Metadata& value : values) {
      item.metadata = std::move(value);
      visit(item);
    }
    values.clear();
  };
  for (const Slot node : sorted_nodes(store)) {
    store.for_each_property(node, [&](Slot property) {
      if (store.is_remote(property)) store.append_metadata(property, values);
    });
    std::ranges::sort(values);
    assign(item.node, store.node_key(node));
    visit_values();
  }
  item.peer.emplace();
  for (const Slot link : sorted_links(store)) {
    if (!store.is_remote(link)) continue;
    store.append_metadata(link, values);
    const auto [first, second] = Link{store, link}.ends();
    assign(item.node, store.node_key(first.slot_));
    assign(*item.peer, store.node_key(second.slot_));
    visit_values();
  }
}

}  // namespace ifmap_v1::db
