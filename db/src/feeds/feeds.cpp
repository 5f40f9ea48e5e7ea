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
  Offers first{standing_->is_confirmed};
  first.add(*subscriber, selection.contents(latest->store()));
  filtered_.push_back({std::move(selection), subscriber});
  first.send(latest, latest, standing_);
}

void Feeds::add(std::shared_ptr<const Reach> reach, const std::shared_ptr<Subscriber>& subscriber,
                const VersionPtr& latest) {
  Offers first{standing_->is_confirmed};
  subgraphs_.add(std::move(reach), subscriber, latest->store(), first);
  first.send(latest, latest, standing_);
}

void Feeds::resend(Subscriber& subscriber, const VersionPtr& latest) const {
  subscriber.make_room(0);
  subscriber.offer({latest, latest, {}, standing_, true});
}

Offers Feeds::prepare(const Touches& touches, const Store& before, const Store& after,
                      const Standing& standing) {
  forget_ended();
  Offers offers{standing.is_confirmed && !standing_->is_confirmed};
  for (const Filtered& feed : filtered_) {
    Touches selected;
    std::ranges::copy_if(touches, std::back_inserter(selected),
                         [&](const Touch& touch) { return feed.wants(touch, touch.is_in ? after : before); });
    offers.add(*feed.subscriber, std::move(selected));
  }
  subgraphs_.prepare(touches, before, after, offers);
  return offers;
}

void Feeds::announce(Offers offers, const VersionPtr& before, const VersionPtr& after,
                     StandingPtr standing) noexcept {
  subgraphs_.confirm();
  standing_ = std::move(standing);
  offers.send(before, after, standing_);
}

void Feeds::forget_ended() {
  std::erase_if(filtered_, [](const Filtered& feed) { return feed.subscriber->has_ended(); });
}

}  // namespace ifmap_v1::db
