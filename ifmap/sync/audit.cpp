#include "ifmap/sync/audit.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/escape.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::sync {
namespace {

constexpr std::size_t sample_size = 100;
constexpr std::size_t batch_size = 1000;

/// From all over the list, so that the last of it comes back late in a refill, whatever the refill's order.
std::vector<db::Item> sample_of_missing(const db::SyncStage& stage, std::size_t missing) {
  constexpr std::size_t places = 10;
  constexpr std::size_t at_each = sample_size / places;
  std::vector<db::Item> sample;
  for (std::size_t place = 0; place < places; ++place) {
    const std::size_t offset = (missing - at_each) * place / (places - 1);
    std::ranges::move(stage.missing_items({.offset = offset, .limit = at_each}), std::back_inserter(sample));
  }
  return sample;
}

}  // namespace

std::string describe(const db::Item& item) {
  if (!item.peer) return printable(item.metadata.name + " of " + to_string(item.node));
  return printable("the link between " + to_string(item.node) + " and " + to_string(*item.peer));
}

void Audit::set_need(Need need) {
  if (need == need_ || has_cleared()) return;
  *this = {};
  need_ = need;
}

void Audit::observe(const db::SyncStage& stage) {
  while (!awaited_.empty() && !stage.is_missing(awaited_.back())) awaited_.pop_back();
}

void Audit::forget_old_answers(TimePoint now) {
  std::vector<Gone>& gone = round_.gone;
  gone.erase(gone.begin(), std::ranges::upper_bound(gone, now - answer_lifetime, {}, &Gone::asked_at));
  if (has_cleared() && asked_at_ <= now - answer_lifetime) *this = {};
}

bool Audit::has_a_question() const { return need_ != Need::nothing && !is_over() && awaited_.empty(); }

bool Audit::is_over() const {
  return has_cleared() || (need_ == Need::each_item && outcome_ != Outcome::none);
}

Audit::Batch Audit::take_question(const db::SyncStage& stage, TimePoint now) {
  if (round_.unasked.empty()) {
    const std::size_t missing = stage.pending().deleted + stage.kept();
    const bool takes_a_sample = need_ == Need::yes_or_no && missing > sample_size && !round_.is_a_sample;
    round_ = {takes_a_sample ? sample_of_missing(stage, missing) : stage.missing_items({.limit = missing}),
              takes_a_sample};
  }
  std::vector<db::Item>& unasked = round_.unasked;
  const auto first = unasked.end() - static_cast<std::ptrdiff_t>(std::min(unasked.size(), batch_size));
  asked_ = std::make_shared<const std::vector<db::Item>>(std::move_iterator{first},
                                                         std::move_iterator{unasked.end()});
  unasked.erase(first, unasked.end());
  asked_at_ = now;
  return asked_;
}

void Audit::on_answer(const SourceOfTruth::Answer& answer) {
  const Batch items = std::exchange(asked_, nullptr);
  for (std::size_t index = 0; index < items->size(); ++index) {
    const db::Item& item = (*items)[index];
    const Existence existence = answer.items.at(index);
    if (existence == Existence::gone) {
      round_.gone.push_back({item, asked_at_});
      continue;
    }
    ++round_.not_gone;
    if (existence == Existence::unattached) ++round_.unattached;
    if (existence == Existence::unknown) ++round_.unknown;
    if (existence == Existence::unknown && round_.objection.empty()) round_.objection = answer.doubt;
    if (existence != Existence::exists) continue;
    if (awaited_.empty()) round_.objection = "it lacks what still exists, such as " + describe(item);
    if (need_ == Need::yes_or_no) awaited_.push_back(item);
  }

  const bool has_asked_all = has_ended_its_round();
  if (round_.not_gone == round_.unattached) {
    if (has_asked_all) end_round(Outcome::cleared, {});
  } else if (has_asked_all || need_ == Need::yes_or_no) {
    end_round(Outcome::objected, round_.objection);
  }
}

void Audit::on_failure(const std::string& problem) {
  asked_.reset();
  end_round(Outcome::failed, problem);
}

void Audit::end_round(Outcome outcome, std::string objection) {
  round_.unasked = std::vector<db::Item>{};
  round_.is_a_sample = false;
  outcome_ = outcome;
  objection_ = std::move(objection);
}

}  // namespace ifmap_v1::sync
