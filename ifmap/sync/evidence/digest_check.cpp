#include "ifmap/sync/evidence/digest_check.hpp"

#include <utility>

namespace ifmap_v1::sync {
namespace {

/// How long a batch may take until its marker, before anyone is told or another session is opened.
constexpr std::chrono::seconds digest_grace{5};
/// Silence is weak evidence of a lost change, since the publisher may only be slow.
constexpr std::chrono::seconds suspicious_silence{30};
/// A server that takes longer over a probe has been stalled, and so has its publisher.
constexpr std::chrono::seconds prompt_answer{1};

}  // namespace

std::optional<db::Digest> DigestCheck::difference_in(const protocol::Replica& replica) const {
  const std::optional<db::Digest> promised = replica.promised_digest();
  if (!promised) return std::nullopt;
  db::Digest difference = replica.stage.digest();
  difference -= *promised;
  if (difference == db::Digest{} || difference == tolerated_) return std::nullopt;
  return difference;
}

bool DigestCheck::on_live_entry(const Entry& entry, const protocol::Replica& replica) {
  if (entry.kind == EntryKind::notified) return false;
  has_new_entries_ = true;
  if (!protocol::is_marker(entry.item.metadata) || !replica.promised_digest()) return false;
  has_unmet_marker_ = difference_in(replica).has_value();
  return !has_unmet_marker_;
}

void DigestCheck::observe(const protocol::Replica& replica, TimePoint now) {
  const std::optional<db::Digest> difference = difference_in(replica);
  const bool was_met = std::exchange(is_met_, !difference && replica.promised_digest());
  const bool has_changed = std::exchange(has_new_entries_, false);
  if (has_changed) changed_at_ = now;
  if (is_met_ && replica.stage.digest() == replica.promised_digest()) tolerated_ = {};
  if (!difference) {
    mismatch_.reset();
    has_unmet_marker_ = false;
    return;
  }
  if (!mismatch_) mismatch_ = {.since = now, .follows_a_match = was_met};
  mismatch_->difference = *difference;
  if (has_changed) mismatch_->has_fallen_silent = false;
}

void DigestCheck::on_answer(const ProbeAnswer& answer, TimePoint now) {
  if (!mismatch_ || !changed_at_ || answer.has_unread || now - answer.sent_at > prompt_answer) return;
  if (answer.sent_at >= *changed_at_ + suspicious_silence) mismatch_->has_fallen_silent = true;
}

void DigestCheck::watch_grace(TimePoint now, Actions& actions) {
  if (!is_within_grace()) return;
  mismatch_->has_lasted = now >= grace_ends();
  if (!mismatch_->has_lasted) actions.wake_at(grace_ends());
}

void DigestCheck::tolerate() {
  if (!mismatch_) return;
  tolerated_ = std::exchange(mismatch_, std::nullopt)->difference;
  is_met_ = true;
  has_unmet_marker_ = false;
}

Deadline DigestCheck::grace_ends() const {
  return mismatch_ ? Deadline{mismatch_->since + digest_grace} : std::nullopt;
}

bool DigestCheck::suspects_a_lost_change() const {
  return mismatch_ && mismatch_->has_lasted && (has_unmet_marker_ || mismatch_->has_fallen_silent);
}

}  // namespace ifmap_v1::sync
