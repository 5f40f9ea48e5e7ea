#include "ifmap/sync/evidence/value_inquiry.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

namespace ifmap_v1::sync {
namespace {

/// The API is often busy just after a failover, and an ACL that goes back costs more than a new one that is
/// late.
constexpr std::chrono::seconds patience_with_values{5};

/// The first two are believed unless an answer comes soon, so they are the urgent ones.
constexpr std::array asked_about{db::Objection::unverified, db::Objection::replay,
                                 db::Objection::earlier_state};
constexpr std::size_t urgent_objections = 2;

std::size_t withheld_values(const Disputes& disputes) {
  return disputes.unverified() + disputes.replays() + disputes.earlier_states();
}

}  // namespace

void ValueInquiry::on_urgent_values(TimePoint now) {
  has_unasked_values_ = true;
  if (believes_at_ == TimePoint{}) believes_at_ = now + patience_with_values;
}

void ValueInquiry::on_new_disputes() {
  repeats_at_ = {};
  pauses_.reset();
}

void ValueInquiry::observe(const Disputes& disputes) {
  if (disputes.unverified() == 0) believes_at_ = {};
  if (withheld_values(disputes) > 0) return;
  round_.reset();
  on_new_disputes();
}

bool ValueInquiry::has_an_urgent_question(const Disputes& disputes) const {
  return has_unasked_values_ && disputes.unverified() + disputes.replays() > 0;
}

Deadline ValueInquiry::due(const Disputes& disputes) const {
  if (withheld_values(disputes) == 0) return std::nullopt;
  return round_ || has_an_urgent_question(disputes) ? TimePoint{} : repeats_at_;
}

std::vector<db::Item> ValueInquiry::next_values(const Disputes& disputes, Place& place,
                                                std::size_t objections) {
  std::vector<db::Item> items;
  for (; place.objection < objections; place = {place.objection + 1}) {
    std::ranges::move(disputes.stage().withheld_values_from(asked_about.at(place.objection), place.item,
                                                            batch_size - items.size()),
                      std::back_inserter(items));
    if (items.size() == batch_size) break;
  }
  return items;
}

Batch ValueInquiry::take_question(const Disputes& disputes, TimePoint now, Random& random) {
  asked_at_ = now;
  std::vector<db::Item> items;
  if (has_an_urgent_question(disputes)) {
    has_unasked_values_ = false;
    Place start;
    items = next_values(disputes, start, urgent_objections);
    if (withheld_values(disputes) == items.size()) repeats_at_ = now + pauses_.next(items.size(), random);
  } else {
    if (!round_) {
      round_.emplace();
      repeats_at_ = now + pauses_.next(withheld_values(disputes), random);
    }
    items = next_values(disputes, *round_, asked_about.size());
    if (items.size() < batch_size) round_.reset();
  }
  return asked_ = items.empty() ? nullptr : std::make_shared<const std::vector<db::Item>>(std::move(items));
}

void ValueInquiry::on_answers(std::span<const Currency> answers, Disputes& disputes, const History& history,
                              TimePoint heard_until, TimePoint now) {
  const Batch items = std::exchange(asked_, nullptr);
  const std::size_t urgent_before = disputes.unverified() + disputes.replays();
  for (std::size_t index = 0; index < answers.size(); ++index) {
    if (disputes.on_currency((*items)[index], answers[index], history, heard_until))
      has_cleared_a_value_ = true;
  }
  // While it answers, the values that wait their turn are not believed.
  const bool has_got_on = disputes.unverified() + disputes.replays() < urgent_before;
  if (disputes.unverified() > 0 || (has_got_on && items->size() == batch_size)) {
    believes_at_ = {};
    on_urgent_values(now);
  }
}

void ValueInquiry::on_failure(TimePoint now) {
  asked_.reset();
  round_.reset();
  believes_at_ = std::min(believes_at_, now);
}

}  // namespace ifmap_v1::sync
