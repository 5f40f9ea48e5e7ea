#include "db/src/feeds/subgraphs.hpp"

namespace ifmap_v1::db {
namespace {

template <class Visit>
void for_each_centre_name(const Centres& centres, Visit visit) {
  if (centres.id) visit(centres.id->name);
  if (centres.name) visit(*centres.name);
  if (centres.uuid) visit(std::nullopt);
}

}  // namespace

void Subgraphs::add(std::shared_ptr<const Reach> reach, std::shared_ptr<Subscriber> subscriber,
                    const Store& latest, Offers& first) {
  if (all_.size() >= 2 * size_when_swept_) forget_all_ended();
  auto owned = std::make_unique<Subgraph>(std::move(reach), std::move(subscriber), holders_);
  Subgraph* subgraph = owned.get();
  first.add(subgraph->subscriber(), subgraph->update({}, latest, latest));
  all_.emplace(subgraph, std::move(owned));
  try {
    for_each_centre_name(subgraph->reach().centres,
                         [&](std::optional<std::string_view> name) { by_centre_.emplace(name, subgraph); });
  } catch (...) {
    forget(subgraph);
    throw;
  }
}

void Subgraphs::prepare(const Touches& touches, const Store& before, const Store& after, Offers& offers) {
  if (all_.empty()) return;
  if (std::exchange(is_ahead_, true)) {
    for (const auto& [subgraph, owned] : all_) subgraph->reset(before);
  }
  Concerned concerned;
  if (offers.is_for_everyone()) {
    for (const auto& [subgraph, owned] : all_) concerned.try_emplace(subgraph);
  }
  for (const Touch& touch : touches) {
    if (touch.kind == Touch::Kind::node) note_node(touch, touch.is_in ? after : before, concerned);
    if (touch.kind == Touch::Kind::link) note_link(touch, touch.is_in ? after : before, concerned);
  }
  for (const auto& [subgraph, nearby] : concerned) {
    if (subgraph->subscriber().has_ended()) {
      forget(subgraph);
    } else {
      offers.add(subgraph->subscriber(), subgraph->update(nearby, before, after));
    }
  }
}

void Subgraphs::note_node(const Touch& touch, const Store& store, Concerned& concerned) const {
  const auto look_for_centres = [&](std::optional<std::string_view> name) {
    for (auto entry = by_centre_.lower_bound({name, nullptr});
         entry != by_centre_.end() && entry->first == name; ++entry)
      concerned.try_emplace(entry->second);
  };
  look_for_centres(std::nullopt);
  if (touch.was_in != touch.is_in) look_for_centres(store.node_key(touch.slot).name);

  const auto holders = holders_.find(touch.slot);
  if (holders == holders_.end()) return;
  for (Subgraph* subgraph : holders->second) concerned[subgraph].push_back(touch);
}

void Subgraphs::note_link(const Touch& touch, const Store& store, Concerned& concerned) const {
  const auto [one, other] = store.ends(touch.slot);
  for (const auto& [end, far_end] : {std::pair{one, other}, std::pair{other, one}}) {
    const auto holders = holders_.find(end);
    if (holders == holders_.end()) continue;
    for (Subgraph* subgraph : holders->second) {
      const Reach& reach = subgraph->reach();
      // If the far end enters with this edit, its subgraph finds the link by itself.
      if (follows(reach, store, end, touch.slot) || (reach.all_links && subgraph->holds(far_end)))
        concerned[subgraph].push_back(touch);
    }
  }
}

void Subgraphs::forget(Subgraph* subgraph) {
  for_each_centre_name(subgraph->reach().centres,
                       [&](std::optional<std::string_view> name) { by_centre_.erase({name, subgraph}); });
  all_.erase(subgraph);
}

/// An edit forgets only those that it meets.
void Subgraphs::forget_all_ended() {
  for (auto next = all_.begin(); next != all_.end();) {
    Subgraph* subgraph = (next++)->first;
    if (subgraph->subscriber().has_ended()) forget(subgraph);
  }
  size_when_swept_ = all_.size();
}

}  // namespace ifmap_v1::db
