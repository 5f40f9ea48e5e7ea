#include "db/src/feeds/change_reader.hpp"

#include <algorithm>
#include <iterator>

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::db {
namespace {

std::vector<Metadata> values_at(Slot node, std::span<const std::pair<Slot, Slot>> properties,
                                const Store& store) {
  std::vector<Metadata> values;
  for (const auto& [same_node, item] :
       std::ranges::equal_range(properties, node, {}, &std::pair<Slot, Slot>::first))
    store.append_metadata(item, values);
  std::ranges::sort(values);
  return values;
}

std::vector<Metadata> without(const std::vector<Metadata>& these, const std::vector<Metadata>& those) {
  std::vector<Metadata> rest;
  std::ranges::set_difference(these, those, std::back_inserter(rest));
  return rest;
}

bool is_news(const auto& change) {
  return change.kind != ChangeKind::changed || change.replaced || change.before != change.after;
}

}  // namespace

Changes ChangeReader::next(const Consumer& consumer) {
  if (!backlog_.touches.empty()) plan();
  const std::size_t most = consumer.most_per_call == 0 ? left() : consumer.most_per_call;
  Changes changes;
  std::size_t step = next_step_;
  for (; step < steps_.size() && changes.size() < most; ++step) {
    if (std::optional<Change> change = read(steps_[step], consumer)) changes.push_back(std::move(*change));
  }
  next_step_ = step;
  return changes;
}

void ChangeReader::plan() {
  merge(backlog_.touches);
  properties_before_ = touched_properties(before(), &Touch::was_in);
  properties_after_ = touched_properties(after(), &Touch::is_in);
  steps_ = find_steps();
  backlog_.touches = Touches{};

  // The nodes come first, as they do in the touches. Deleted links must go before them.
  const auto links = std::ranges::find(steps_, Touch::Kind::link, &Step::kind);
  std::ranges::sort(steps_.begin(), links, {}, [this](const Step& step) { return node_key(step); });
  const auto other_links =
      std::partition(links, steps_.end(), [](const Step& step) { return step.after == no_slot; });
  std::rotate(steps_.begin(), links, other_links);
}

std::vector<ChangeReader::Step> ChangeReader::find_steps() const {
  const Touches& touches = backlog_.touches;
  const bool may_have_come_back = std::ranges::any_of(touches, &Touch::went);
  std::vector<Step> steps;
  steps.reserve(touches.size());
  for (const Touch& touch : touches) {
    if (touch.kind == Touch::Kind::property) break;
    if (touch.was_in && !touch.went) {
      steps.push_back({touch.kind, false, touch.slot, touch.slot});
      continue;
    }
    if (touch.was_in && slot_in_other(touch, &Touch::is_in) == no_slot)
      steps.push_back({touch.kind, false, touch.slot, no_slot});
    if (!touch.is_in) continue;
    const Slot old_slot = may_have_come_back ? slot_in_other(touch, &Touch::was_in) : no_slot;
    steps.push_back({touch.kind, old_slot != no_slot, old_slot, touch.slot});
  }
  return steps;
}

/// Finds the touched node or link in the other version, by name. no_slot unless the feed selects it there.
Slot ChangeReader::slot_in_other(const Touch& touch, bool Touch::* is_in_other) const {
  const bool looks_ahead = is_in_other == &Touch::is_in;
  const Store& own = looks_ahead ? before() : after();
  const Store& other = looks_ahead ? after() : before();
  const Slot slot = touch.kind == Touch::Kind::node ? other.find(own.node_key(touch.slot))
                                                    : other.find(own.item_key(touch.slot));
  const auto found =
      std::ranges::equal_range(backlog_.touches, std::pair{touch.kind, slot}, {}, &Touch::place);
  return !found.empty() && found.front().*is_in_other ? slot : no_slot;
}

ChangeReader::Properties ChangeReader::touched_properties(const Store& store,
                                                          bool Touch::* is_in_store) const {
  Properties properties;
  for (const Touch& touch : backlog_.touches) {
    // A first commit touches no property, so a later touch may be of one that `store` does not have yet.
    if (touch.kind == Touch::Kind::property && touch.*is_in_store && store.has_item(touch.slot))
      properties.emplace_back(store.ends(touch.slot)[0], touch.slot);
  }
  std::ranges::sort(properties);
  return properties;
}

NodeKey ChangeReader::node_key(const Step& step) const {
  return step.after != no_slot ? after().node_key(step.after) : before().node_key(step.before);
}

std::optional<Change> ChangeReader::read(const Step& step, const Consumer& consumer) const {
  ChangeKind kind = ChangeKind::changed;
  if (step.before == no_slot) kind = ChangeKind::added;
  if (step.after == no_slot) kind = ChangeKind::deleted;

  Change change;
  if (step.kind == Touch::Kind::node) {
    change = NodeChange{kind, id_of(node_key(step))};
  } else {
    change = LinkChange{
        kind, link_id(step.after != no_slot ? after().item_key(step.after) : before().item_key(step.before))};
  }
  if (consumer.admits && !consumer.admits(change)) return std::nullopt;

  if (auto* node = std::get_if<NodeChange>(&change)) {
    fill(*node, step, consumer.only_changed_properties);
  } else {
    fill(std::get<LinkChange>(change), step);
  }
  if (!std::visit([](const auto& filled) { return is_news(filled); }, change)) return std::nullopt;
  return change;
}

void ChangeReader::fill(NodeChange& change, const Step& step, bool only_changed_properties) const {
  if (only_changed_properties && change.kind == ChangeKind::changed && !step.came_back) {
    const std::vector<Metadata> old_values = values_at(step.before, properties_before_, before());
    const std::vector<Metadata> new_values = values_at(step.after, properties_after_, after());
    change.before = without(old_values, new_values);
    change.after = without(new_values, old_values);
  } else {
    if (step.before != no_slot) change.before = before().properties(step.before);
    if (step.after != no_slot) change.after = after().properties(step.after);
  }
  change.replaced = step.came_back || has_new_uuid(change.before, change.after);
}

void ChangeReader::fill(LinkChange& change, const Step& step) const {
  if (step.before != no_slot) change.before = before().metadata(step.before);
  if (step.after != no_slot) change.after = after().metadata(step.after);
  change.replaced = step.came_back;
}

}  // namespace ifmap_v1::db
