#include "db/src/feeds/outbox.hpp"

#include <utility>

namespace ifmap_v1::db {

bool Outbox::make_way() {
  if (is_repeating_) merge_all_into_failed();
  return !reader_;
}

void Outbox::add(Backlog backlog) noexcept {
  standing_ = backlog.standing;
  if (backlog.asks_for_all || to_resend_) to_resend_ = backlog.after;
  if (keeps_latest_) latest_ = backlog.after;
  reader_.emplace(std::move(backlog));
}

const Delivery* Outbox::next() {
  if (!standing_) return nullptr;
  if (is_repeating_) {
    merge_all_into_failed();
    Changes changes = next_to_repeat();
    in_hand_ = describe(changes.size() == failed_.size());
    in_hand_.changes = std::move(changes);
    return &in_hand_;
  }
  if (prepare_call()) return &in_hand_;
  if (to_resend_) start_over();
  if (starts_over_ && prepare_call()) return &in_hand_;
  latest_.reset();
  return nullptr;
}

/// Reads the next changes into `in_hand_`, and returns whether that has any news for the callback.
bool Outbox::prepare_call() {
  in_hand_ = describe(true);  // First, because it may throw, and changes cannot be read a second time.
  const bool confirms = in_hand_.synced && !is_synced_;
  in_hand_.changes = read_on();
  if (reader_) {
    in_hand_.is_last = false;
    in_hand_.synced = is_synced_;
  }
  return !in_hand_.changes.empty() || confirms || starts_over_ || is_between_states_;
}

void Outbox::on_returned() noexcept {
  if (is_repeating_) failed_.erase_first(in_hand_.changes.size());
  is_repeating_ = failed_.size() > 0;
  starts_over_ = false;
  is_between_states_ = !in_hand_.is_last;
  is_synced_ = in_hand_.synced;
  in_hand_ = {};
}

void Outbox::repeat() noexcept {
  if (!std::exchange(is_repeating_, true)) not_yet_merged_ = std::move(in_hand_.changes);
  in_hand_ = {};
}

void Outbox::give_up() noexcept {
  has_lost_changes_ = true;
  in_hand_.synced = is_synced_;
  on_returned();
}

std::size_t Outbox::size() const {
  const std::size_t being_delivered = is_repeating_ ? failed_.size() : in_hand_.changes.size();
  return being_delivered + not_yet_merged_.size() + (reader_ ? reader_->left() : 0);
}

Changes Outbox::read_on() {
  if (!reader_) return {};
  Changes changes = reader_->next(consumer_);
  // Before the call, so that a callback that is stuck pins no version for changes that it already has.
  if (reader_->left() == 0) reader_.reset();
  return changes;
}

void Outbox::merge_all_into_failed() {
  failed_.merge(not_yet_merged_);
  while (reader_) {
    not_yet_merged_ = read_on();
    failed_.merge(not_yet_merged_);
  }
}

Changes Outbox::next_to_repeat() const {
  Changes changes = failed_.first(consumer_.most_per_call == 0 ? SIZE_MAX : consumer_.most_per_call);
  if (!latest_) return changes;
  // A difference is of no use to a callback that may or may not have applied it.
  const Store& store = latest_->store();
  for (Change& change : changes) {
    auto* node = std::get_if<NodeChange>(&change);
    if (node != nullptr && node->kind != ChangeKind::deleted)
      node->after = store.properties(store.find(key_of(node->id)));
  }
  return changes;
}

void Outbox::start_over() {
  reader_.emplace(Backlog{to_resend_, to_resend_, contents_(to_resend_->store())});
  to_resend_.reset();
  starts_over_ = true;
  has_lost_changes_ = false;
}

/// A call without its changes.
Delivery Outbox::describe(bool is_last) const {
  return {.marker = standing_->marker,
          .synced = is_synced_ || (is_last && standing_->is_confirmed && !has_lost_changes_),
          .is_last = is_last,
          .starts_over = starts_over_,
          .is_repeat = is_repeating_};
}

}  // namespace ifmap_v1::db
