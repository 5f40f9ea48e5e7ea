#pragma once

#include <stdexcept>

#include "db/src/edit.hpp"
#include "db/src/overlay.hpp"
#include "ifmap/db/stage.hpp"

namespace ifmap_v1::db {

/// An overlay, and the rules for when it may be used. It reads only the version that it has pinned, and so
/// takes no lock. Local edits make newer versions, in which the servers' items keep their slots.
class Stage::Impl {
 public:
  Impl(GraphState& graph, std::uint64_t revision)
      : graph_{&graph},
        revision_{revision},
        next_commit_{graph.next_commit},
        overlay_{graph.versions.latest()} {}

  Overlay& overlay() { return overlay_; }

  /// What is half written must never be committed. So a write that fails ends the stage.
  template <class Write>
  void write(Write change) {
    check_writable();
    try {
      change(overlay_);
    } catch (...) {
      overlay_.restart(graph_->versions.latest());
      has_failed_ = true;
      throw;
    }
  }

  Difference commit(const StandingPtr& standing) {
    check_writable();
    const Difference difference = overlay_.pending();
    if (difference.empty()) {
      overlay_.restart(publish_only(standing));
      return difference;
    }
    // The graph holds the next record, and so does this stage. Any further holder may want to be rebased.
    const bool has_followers = next_commit_.use_count() > 2;
    auto following = has_followers ? std::make_shared<CommitRecord>() : next_commit_;
    CommitRecord record;
    overlay_.restart(
        publish(standing, has_followers && overlay_.visible().remote_items() > 0 ? &record : nullptr));
    *next_commit_ = std::move(record);
    graph_->next_commit = next_commit_ = std::move(following);
    revision_ = ++graph_->revision;
    return difference;
  }

  void rebase() {
    if (revision_ == graph_->revision) return;
    if (revision_ + 1 == graph_->revision) ++revision_;  // If it is further behind, write() refuses it.
    write([this](Overlay& overlay) { overlay.rebase(graph_->versions.latest(), *next_commit_); });
    next_commit_ = graph_->next_commit;
  }

 private:
  void check_writable() const {
    if (has_failed_) throw std::logic_error{"the stage has lost items, because memory ran out"};
    if (revision_ != graph_->revision)
      throw std::logic_error{"another stage has been committed since this one"};
  }

  VersionPtr publish_only(const StandingPtr& standing) {
    Edit edit{*graph_};
    edit.set_standing(standing);
    return edit.publish();
  }

  /// `record` may be null.
  VersionPtr publish(const StandingPtr& standing, CommitRecord* record) {
    Edit edit{*graph_};
    edit.set_standing(standing);
    Draft& different = overlay_.different_draft();
    VersionPtr published;
    // Only the first commit adopts. A stage's blocks have epoch 0, so they are not freed while any older view
    // is open, and a graph that was emptied and refilled ten times would be kept ten times.
    if (revision_ == 0 && edit.is_graph_empty()) {
      edit.adopt(different.store());
      edit.set_digest(overlay_.digest_to_commit());
      published = edit.publish();
      different.disown();
    } else if (different.memory() <= largest_to_copy) {
      published = copy_into(edit, record, [](Slot /*copied*/) {});
    } else {
      write([&](Overlay& /*overlay*/) {
        published = copy_into(edit, record, [&](Slot copied) { different.erase(copied); });
      });
    }
    return published;
  }

  template <class AfterItem>
  VersionPtr copy_into(Edit& edit, CommitRecord* record, AfterItem after_item) {
    overlay_.different().for_each_item([&](Slot item) {
      const Slot written = edit.put_remote(overlay_.different(), item);
      if (record != nullptr) add_to(*record, written, item);
      after_item(item);
    });
    overlay_.missing().for_each([&](Slot item) {
      edit.erase_remote(item);
      if (record != nullptr) record->items.push_back(item);
    });
    edit.set_digest(overlay_.digest_to_commit());
    return edit.publish();
  }

  void add_to(CommitRecord& record, Slot in_graph, Slot in_difference) const {
    record.items.push_back(in_graph);
    if (!overlay_.different().is_bag(in_difference)) return;
    overlay_.different().for_each_in_bag(in_difference, [&](std::string_view value, std::int64_t count) {
      record.bag_changes[in_graph].push_back({std::string{value}, count});
    });
  }

  /// A larger difference gives up each item as the graph takes it, so that its values are never held twice.
  static constexpr std::size_t largest_to_copy = std::size_t{4} << 20U;

  GraphState* graph_;
  std::uint64_t revision_;
  std::shared_ptr<CommitRecord> next_commit_;
  Overlay overlay_;
  bool has_failed_ = false;
};

}  // namespace ifmap_v1::db
