#include "ifmap/publisher/round.hpp"

#include <algorithm>
#include <iterator>

namespace ifmap_v1::publisher {
namespace {

/// Room for the SOAP envelope and a session id.
constexpr std::size_t envelope_size = 512;

}  // namespace

const db::Pinned::Places& Round::places() const {
  if (phase_ == Phase::writing) return gap_.lacking;
  return phase_ == Phase::deleting ? gap_.surplus : gap_.overfull;
}

std::vector<db::Item> Round::items_for(db::Pinned::Place place) {
  const db::Mirror& mirror = copy_->mirror();
  switch (phase_) {
    case Phase::writing: return copy_->values_to_write(place);
    case Phase::emptying_bags: return {mirror.goal_at(place).front()};
    case Phase::refilling_bags: return mirror.goal_at(place);
    case Phase::deleting: break;
  }
  const std::optional<db::Item> surplus = mirror.surplus_at(place);
  return surplus ? std::vector{*surplus} : std::vector<db::Item>{};
}

bool Round::has_more() {
  while (ready_.empty()) {
    if (next_place_ < places().size()) {
      std::ranges::move(items_for(places()[next_place_++]), std::back_inserter(ready_));
      continue;
    }
    if (phase_ == Phase::deleting) return false;
    phase_ = static_cast<Phase>(static_cast<int>(phase_) + 1);
    next_place_ = 0;
  }
  return true;
}

Publish Round::next() {
  const Phase phase = phase_;
  const bool deletes = phase == Phase::emptying_bags || phase == Phase::deleting;
  const Publish::Kind kind = deletes ? Publish::Kind::deletes : Publish::Kind::updates;
  Publish publish{kind, ready_.front(), copy_->publisher_id()};
  for (ready_.pop_front(); has_more() && phase_ == phase; ready_.pop_front()) {
    Publish more{kind, ready_.front(), copy_->publisher_id()};
    if (envelope_size + publish.request.content.size() + more.request.content.size() > request_size_) break;
    publish.append(std::move(more));
  }
  return publish;
}

}  // namespace ifmap_v1::publisher
