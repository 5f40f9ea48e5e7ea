#include "db/src/feeds/subgraph.hpp"

#include <algorithm>

namespace ifmap_v1::db {

Subgraph::~Subgraph() {
  for (const auto& [node, member] : members_) unlist(node, member);
}

Touches Subgraph::contents(const std::shared_ptr<const Reach>& reach, const Store& store) {
  Holders holders;
  return Subgraph{reach, nullptr, holders}.update({}, store, store);
}

Touches Subgraph::update(const Touches& nearby, const Store& before, const Store& after) {
  Search search{&after};
  std::vector<Slot> centres = find_centres(after, reach_->centres);
  if (centres != centres_ || !repair(search, nearby, before)) start_anew(search, std::move(centres));
  finish(search);
  return report(search, nearby, before);
}

void Subgraph::reset(const Store& store) {
  Search search{&store};
  start_anew(search, find_centres(store, reach_->centres));
  finish(search);
}

void Subgraph::start_anew(Search& search, std::vector<Slot> centres) {
  search.in_doubt.clear();
  for (auto& [node, member] : members_) {
    member.distance = cut_off;
    search.in_doubt.push_back(node);
  }
  centres_ = std::move(centres);
  for (const Slot centre : centres_) arrive(search, centre, 0, no_slot);
}

/// Gives up if starting anew is cheaper, as it is when a node with very many links has been cut off.
bool Subgraph::repair(Search& search, const Touches& nearby, const Store& before) {
  const Store& store = *search.store;
  for (const Touch& touch : nearby) {
    if (touch.kind != Touch::Kind::link || touch.is_in) continue;
    for (const Slot end : before.ends(touch.slot)) cut_off_if_via(search, end, touch.slot);
  }
  std::size_t links_to_try = 0;
  // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
  for (std::size_t next = 0; next < search.in_doubt.size(); ++next) {
    const Slot node = search.in_doubt[next];
    if (!store.has_node(node)) continue;
    links_to_try += store.degree(node);
    if (links_to_try > 4 * members_.size()) return false;
    for_each_followed(*reach_, store, node,
                      [&](const Edge& edge) { cut_off_if_via(search, edge.peer, edge.item); });
  }

  for (const Slot node : search.in_doubt) {
    if (!store.has_node(node)) continue;
    store.for_each_link(node, std::nullopt,
                        [&](const Edge& edge) { try_link(search, edge.peer, edge.item, node); });
  }
  for (const Touch& touch : nearby) {
    if (touch.kind != Touch::Kind::link || touch.was_in) continue;
    const auto [one, other] = store.ends(touch.slot);
    try_link(search, one, touch.slot, other);
    try_link(search, other, touch.slot, one);
  }
  return true;
}

void Subgraph::cut_off_if_via(Search& search, Slot node, Slot link) {
  const auto member = members_.find(node);
  if (member == members_.end() || member->second.via != link || member->second.distance == cut_off) return;
  member->second.distance = cut_off;
  search.in_doubt.push_back(node);
}

void Subgraph::try_link(Search& search, Slot from, Slot link, Slot to) {
  const auto member = members_.find(from);
  if (member == members_.end() || member->second.distance >= reach_->depth) return;
  if (follows(*reach_, *search.store, from, link))
    arrive(search, to, one_beyond(member->second.distance), link);
}

void Subgraph::arrive(Search& search, Slot node, std::size_t distance, Slot via) {
  const auto known = members_.find(node);
  if (known == members_.end()) search.entered.push_back(node);
  Member& member = known == members_.end() ? enter(node) : known->second;
  if (member.distance <= distance) return;
  member.distance = distance;
  member.via = via;
  search.nearest_first.emplace(distance, node);
}

/// Follows the links of every node that has been reached, and lets go of those that are still cut off.
void Subgraph::finish(Search& search) {
  while (!search.nearest_first.empty()) {
    const std::size_t distance = search.nearest_first.top().first;
    const Slot node = search.nearest_first.top().second;
    search.nearest_first.pop();
    if (distance >= reach_->depth || distance > members_.at(node).distance) continue;
    for_each_followed(*reach_, *search.store, node,
                      [&](const Edge& edge) { arrive(search, edge.peer, one_beyond(distance), edge.item); });
  }
  for (const Slot node : search.in_doubt) {
    const auto member = members_.find(node);
    if (member->second.distance != cut_off) continue;
    search.left.push_back(node);
    unlist(node, member->second);
    members_.erase(member);
  }
  std::ranges::sort(search.entered);
  std::ranges::sort(search.left);
}

/// If it throws, the node is neither a member nor listed.
Subgraph::Member& Subgraph::enter(Slot node) {
  std::list<Subgraph*> listing{this};
  std::list<Subgraph*>& holders = (*holders_)[node];
  Member& member = members_[node];
  member.listing = listing.begin();
  holders.splice(holders.end(), listing);
  return member;
}

void Subgraph::unlist(Slot node, const Member& member) {
  const auto holders = holders_->find(node);
  holders->second.erase(member.listing);
  if (holders->second.empty()) holders_->erase(holders);
}

/// The links that may have entered or left with this node.
template <class Visit>
void Subgraph::for_each_link_in_question(const Search& search, Slot moved, Visit visit) const {
  const Store& store = *search.store;
  if (!reach_->all_links) return for_each_followed(*reach_, store, moved, visit);
  if (store.degree(moved) <= 8 * (members_.size() + search.left.size()))
    return store.for_each_link(moved, std::nullopt, visit);
  // A security group may have 100,000 interfaces, of which one vRouter has ten.
  for (const auto& [peer, member] : members_) store.for_each_link_between(moved, peer, visit);
  for (const Slot peer : search.left) store.for_each_link_between(moved, peer, visit);
}

Touches Subgraph::report(const Search& search, const Touches& nearby, const Store& before) const {
  const Store& after = *search.store;
  const auto is_member = [this](Slot node) { return members_.contains(node); };
  const auto was_member = [&](Slot node) {
    return is_member(node) ? !std::ranges::binary_search(search.entered, node)
                           : std::ranges::binary_search(search.left, node);
  };
  const auto holds_link = [this](const Store& store, Slot link, auto holds_node) {
    if (!store.has_item(link)) return false;
    const auto [one, other] = store.ends(link);
    return holds_node(one) && holds_node(other) &&
           reach_->holds_link(store.item_name(link), store.node_key(one).type, store.node_key(other).type);
  };

  Touches touches;
  const auto note_node = [&](Slot node) {
    touches.push_back(touch(Touch::Kind::node, node, was_member(node), is_member(node)));
  };
  const auto note_link = [&](Slot link) {
    const bool was_in = holds_link(before, link, was_member);
    const bool is_in = holds_link(after, link, is_member);
    if (was_in || is_in) touches.push_back(touch(Touch::Kind::link, link, was_in, is_in));
  };
  for (const Touch& near : nearby) {
    if (near.kind == Touch::Kind::node) note_node(near.slot);
    if (near.kind == Touch::Kind::link) note_link(near.slot);
  }
  for (const std::vector<Slot>* moved : {&search.entered, &search.left}) {
    for (const Slot node : *moved) {
      note_node(node);
      if (after.has_node(node))
        for_each_link_in_question(search, node, [&](const Edge& edge) { note_link(edge.item); });
    }
  }
  merge(touches);
  return touches;
}

}  // namespace ifmap_v1::db
