#include "tests/simulation/database.hpp"

#include <ranges>

namespace ifmap_v1::sim {

void Database::seal(std::uint64_t generation) {
  Generation next = generations_.empty() ? Generation{} : generations_.rbegin()->second;
  for (ItemNumber item = root_item; item < std::max(next.contents.end(), contents_.end()); ++item) {
    if (next.contents[item] == contents_[item]) continue;
    if (next.contents.has(item)) next.digest -= db::Digest::of(item_of(item, next.contents[item], shape));
    if (contents_.has(item)) next.digest += db::Digest::of(item_of(item, contents_[item], shape));
  }
  generations_[generation] = {contents_, next.digest};
}

void Database::set(ItemNumber item, Contents::Version version) {
  if (contents_[item] != version)
    history_.push_back({item, contents_[item], version == Contents::absent, *now_});
  contents_.set(item, version);
}

Contents Database::older_than(TimePoint time) const {
  Contents old = contents_;
  for (const Change& change : history_) {
    if (change.at > time && change.before == Contents::absent) old.set(change.item, Contents::absent);
  }
  return old;
}

Contents Database::known() const {
  Contents known = contents_;
  for (const Change& change : history_ | std::views::reverse) {
    if (change.at + std::max(faults.lag, faults.lag_of_deletes) <= *now_) break;
    if (change.is_delete || change.at + faults.lag > *now_) known.set(change.item, change.before);
  }
  return known;
}

std::optional<Error> Database::failure(std::span<const db::Item> items) const {
  if (faults.is_down) return Error{Cause::unreachable, "it is down"};
  if (faults.fatal_item && std::ranges::count(items, *faults.fatal_item, number_of) > 0)
    return Error{Cause::bad_reply, "it has choked"};
  return std::nullopt;
}

Result<> Database::probe(const db::View& /*graph*/, const std::stop_token& /*stop*/) {
  if (const std::optional<Error> error = failure()) return *error;
  return {};
}

Result<SourceOfTruth::Answer> Database::which_exist(std::span<const db::Item> items,
                                                    const db::View& /*graph*/,
                                                    const std::stop_token& /*stop*/) {
  if (const std::optional<Error> error = failure(items)) return *error;
  const Contents held = known();
  Answer answer{.doubt = "it is filtered"};
  for (const db::Item& each : items) {
    const ItemNumber item = number_of(each);
    Existence existence = unattached_.has(item) ? Existence::unattached : Existence::gone;
    if (shape.bag.contains(item) ? held.count(shape.bag) > 0 : held.has(item)) existence = Existence::exists;
    answer.items.push_back(hides(item) ? Existence::unknown : existence);
  }
  return answer;
}

Result<std::vector<db::Item>> Database::what_is_lacking(std::span<const db::NodeIdentity> nodes,
                                                        std::size_t most, const std::stop_token& /*stop*/) {
  if (const std::optional<Error> error = failure()) return *error;
  if (faults.is_filtered) return Error{Cause::unreachable, "it is filtered"};
  Contents left = known();
  for (const db::NodeIdentity& node : nodes) {
    if (node.id != config_root()) left.set(std::stoull(node.id.name), Contents::absent);
  }
  std::vector<db::Item> lacking;
  for (ItemNumber item = root_item + 1; item < left.end() && lacking.size() < most; ++item) {
    if (left.has(item) && !shape.bag.contains(item)) lacking.push_back(item_of(item, left[item], shape));
  }
  return lacking;
}

Result<std::vector<Currency>> Database::which_are_current(std::span<const db::Item> items,
                                                          const db::View& /*graph*/,
                                                          const std::stop_token& /*stop*/) {
  if (const std::optional<Error> error = failure(items)) return *error;
  const Contents held = known();
  std::vector<Currency> answer;
  for (const db::Item& each : items) {
    const ItemNumber item = number_of(each);
    const bool is_current =
        std::to_string(held[item]) == each.metadata.value.content || unattached_.has(item);
    answer.push_back(is_current ? Currency::current : Currency::outdated);
    if (hides(item)) answer.back() = Currency::unknown;
  }
  return answer;
}

Result<SourceOfTruth::Comparison> Database::compare(const db::View& graph, std::size_t most,
                                                    const std::stop_token& /*stop*/) {
  if (const std::optional<Error> error = failure()) return *error;
  if (faults.is_filtered) return Error{Cause::unreachable, "it is filtered"};
  const Contents ours = known();
  const Contents theirs = contents_of(graph);
  const auto in = [this](const Contents& side, ItemNumber item) {
    return side.has(item) ? std::optional{item_of(item, side[item], shape)} : std::nullopt;
  };
  Comparison comparison;
  for (ItemNumber item = root_item + 1; item < std::max(ours.end(), theirs.end()); ++item) {
    if (ours[item] == theirs[item] || shape.bag.contains(item) || unattached_.has(item)) continue;
    if (comparison.discrepancies.size() < most)
      comparison.discrepancies.push_back({in(theirs, item), in(ours, item)});
  }
  return comparison;
}

}  // namespace ifmap_v1::sim
