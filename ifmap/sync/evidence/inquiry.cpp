#include "ifmap/sync/evidence/inquiry.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {
namespace {

using db::Absence;

constexpr std::size_t sample_size = 100;
/// A round over more items is that many times as rare.
constexpr std::size_t items_for_each_pause = 10'000;

Absence absence_by(Existence existence, Absence before) {
  switch (existence) {
    case Existence::exists: return Absence::exists;
    case Existence::unattached: return Absence::unattached;
    case Existence::gone: return before == Absence::live ? Absence::confirmed : Absence::gone;
    case Existence::unknown: break;
  }
  // A doubtful answer neither takes back an objection, nor keeps a live delete from being believed.
  return before == Absence::live || before == Absence::exists ? before : Absence::unknown;
}

}  // namespace

Duration RoundPauses::next(std::size_t items, Random& random) {
  if (items <= sample_size) return for_a_few_.next(random);
  return repeat_interval(random) * static_cast<Duration::rep>(1 + (items / items_for_each_pause));
}

void Inquiry::on_new_disputes() {
  repeats_at_ = {};
  pauses_.reset();
}

void Inquiry::forget_old_answers(Disputes& disputes, TimePoint now) {
  if (disputes.lacking(Absence::live) == 0) patience_.reset();
  if (disputes.known_to_be_gone() == 0) gone_expires_at_.reset();
  if (!gone_expires_at_ || now < *gone_expires_at_) return;
  for (const Absence gone : {Absence::gone, Absence::confirmed}) disputes.reclassify(gone, Absence::awaited);
  gone_expires_at_.reset();
  on_new_disputes();
}

Deadline Inquiry::urgent_question_due(const Disputes& disputes) const {
  return disputes.lacking(Absence::live) > 0 ? patience_.question_due() : std::nullopt;
}

Deadline Inquiry::round_due(const Disputes& disputes) const {
  const std::size_t lacking = disputes.not_known_to_be_gone();
  if (lacking == 0) return std::nullopt;
  const bool has_halved = lacking * 2 <= lacking_at_last_round_;
  return round_ || has_halved ? TimePoint{} : repeats_at_;
}

Batch Inquiry::take_question(const Disputes& disputes, TimePoint now) {
  asked_at_ = now;
  asks_about_live_deletes_ = has_come(urgent_question_due(disputes), now);
  std::vector<db::Item> items;
  if (asks_about_live_deletes_) {
    items = disputes.stage().missing_items(Absence::live, batch_size);
    patience_.on_question(now);
  }
  while (items.empty()) {
    const std::size_t lacking = disputes.not_known_to_be_gone();
    if (!round_) {
      round_ = {.may_end_early = lacking > batch_size && lacking != lacking_at_last_round_};
      repeats_at_ = TimePoint::max();
    }
    items = disputes.stage().kept_items_from(round_->place, round_->may_end_early ? sample_size : batch_size);
    if (items.empty()) round_.reset();  // The rest has come back meanwhile.
  }
  return asked_ = std::make_shared<const std::vector<db::Item>>(std::move(items));
}

bool Inquiry::on_answers(std::span<const Existence> answers, Disputes& disputes, TimePoint now,
                         Random& random) {
  const Batch items = std::exchange(asked_, nullptr);
  for (std::size_t index = 0; index < answers.size(); ++index) {
    const std::optional<Absence> before = disputes.stage().absence_of((*items)[index]);
    if (!before || before == Absence::fresh) continue;
    disputes.reclassify((*items)[index], absence_by(answers[index], *before));
    has_had_an_answer_ = true;
  }
  const auto has_said = [&](Existence word) { return std::ranges::find(answers, word) != answers.end(); };
  const bool is_clear = has_said(Existence::exists) || has_said(Existence::gone);
  has_failed_ = answers.empty();
  if (has_said(Existence::gone)) gone_expires_at_ = earliest(gone_expires_at_, asked_at_ + answer_lifetime);
  if (!asks_about_live_deletes_)
    return go_on_with_the_round(has_said(Existence::exists), disputes, now, random);
  if (is_clear && items->size() == batch_size) patience_.on_changes(now);
  if (has_said(Existence::exists)) pauses_.reset();
  if (const std::size_t lacking = disputes.not_known_to_be_gone(); !round_ && lacking > 0)
    repeats_at_ = now + pauses_.next(lacking, random);
  return false;
}

bool Inquiry::go_on_with_the_round(bool has_an_objection, const Disputes& disputes, TimePoint now,
                                   Random& random) {
  Round& round = round_.value();
  (has_failed_ ? round.has_had_a_failure : round.has_had_an_answer) = true;
  const bool ends_early = std::exchange(round.may_end_early, false) && (has_failed_ || has_an_objection);
  if (std::size_t place = round.place; !ends_early && !disputes.stage().kept_items_from(place, 1).empty())
    return false;
  const std::size_t lacking = disputes.not_known_to_be_gone();
  lacking_at_last_round_ = lacking;
  // After a round without any answer, the scheduler's backoff alone paces the next.
  if (repeats_at_ == TimePoint::max())
    repeats_at_ = round.has_had_an_answer ? now + pauses_.next(lacking, random) : TimePoint{};
  return !std::exchange(round_, std::nullopt)->has_had_a_failure;
}

}  // namespace ifmap_v1::sync
