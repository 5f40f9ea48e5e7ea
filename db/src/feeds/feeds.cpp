#include "db/src/feeds/feeds.hpp"

#include <algorithm>
#include <iterator>

namespace ifmap_v1::db {

bool Feeds::Filtered::wants(const Touch& touch, const Store& store) const {
  return (touch.kind != Touch::Kind::property || subscriber->wants_properties()) &&
         selection.has(touch, store);
}

void Feeds::add(Selection selection, const std::shared_ptr<Subscriber>& subscriber,
                const VersionPtr& latest) {
  forget_ended();
  Filtered feed{std::move(selection), subscriber};
  Touches selected = all_as_added(latest->store());
  std::erase_if(selected, [&](const Touch& touch) { return !feed.wants(touch, latest->store()); });
  selected.shrink_to_fit();
  Offers first;
  first.add(*subscriber, std::move(selected));
  filtered_.push_back(std::move(feed));
  first.send(latest, latest);
}

void Feeds::add(Reach reach, const std::shared_ptr<Subscriber>& subscriber, const VersionPtr& latest) {
  subgraphs_.add(std::move(reach), subscriber, latest->store()).send(latest, latest);
}

Offers Feeds::prepare(const Touches& touches, const Store& before, const Store& after) {
  forget_ended();
  Offers offers;
  for (const Filtered& feed : filtered_) {
    Touches selected;
    std::ranges::copy_if(touches, std::back_inserter(selected),
                         [&](const Touch& touch) { return feed.wants(touch, touch.is_in ? after : before); });
    offers.add(*feed.subscriber, std::move(selected));
  }
  subgraphs_.prepare(touches, before, after, offers);
  return offers;
}

void Feeds::announce(Offers offers, const VersionPtr& before, const VersionPtr& after) noexcept {
  subgraphs_.confirm();
  offers.send(before, after);
}

void Feeds::forget_ended() {
  std::erase_if(filtered_, [](const Filtered& feed) { return feed.subscriber->has_ended(); });
}

}  // namespace ifmap_v1::db
