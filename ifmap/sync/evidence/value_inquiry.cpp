#include "ifmap/sync/evidence/value_inquiry.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

namespace ifmap_v1::sync {
namespace {

/// The first two are believed unless an answer comes soon, so they are the urgent ones.
constexpr std::array asked_about{db::Objection::unverified, db::Objection::replay,
                                 db::Objection::earlier_state};
constexpr std::size_t urgent_objections = 2;

std::size_t withheld_values(const Disputes& disputes) {
  return disputes.unverified() + disputes.replays() + disputes.earlier_states();
}

}  // namespace

void ValueInquiry::on_new_disputes() {
  repeats_at_ = {};
  pauses_.reset();
}

void ValueInquiry::observe(const Disputes& disputes) {
  if (disputes.unverified() + disputes.replays() == 0) urgent_walk_.reset();
  if (disputes.unverified() == 0) patience_.reset();
  if (withheld_values(disputes) > 0) return;
  round_.reset();
  on_new_disputes();
}

Deadline ValueInquiry::urgent_question_due(const Disputes& disputes) const {
  return disputes.unverified() + disputes.replays() > 0 ? patience_.question_due() : std::nullopt;
}

Deadline ValueInquiry::round_due(const Disputes& disputes) const {
  if (withheld_values(disputes) == 0) return std::nullopt;
  return round_ ? TimePoint{} : repeats_at_;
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
  if (has_come(urgent_question_due(disputes), now)) {
    patience_.on_question(now);
    Place place = std::exchange(urgent_walk_, std::nullopt).value_or(Place{});
    items = next_values(disputes, place, urgent_objections);
    if (items.size() == batch_size) urgent_walk_ = place;
    if (withheld_values(disputes) == items.size()) repeats_at_ = now + pauses_.next(items.size(), random);
  } else {
    if (!round_) {
      round_ = Place{};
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
  for (std::size_t index = 0; index < answers.size(); ++index) {
    // Answers about other values must not prolong the wait of this one for ever.
    const bool is_given_up = answers[index] == Currency::unknown && patience_.is_in_extra_time(now);
    if (disputes.on_currency((*items)[index], is_given_up ? Currency::not_compared : answers[index], history,
                             heard_until))
      has_cleared_a_value_ = true;
  }
  if (urgent_walk_) patience_.on_changes(now);
}

void ValueInquiry::on_failure() {
  asked_.reset();
  round_.reset();
  urgent_walk_.reset();
}

}  // namespace ifmap_v1::sync
