#pragma once

#include <functional>
#include <optional>

#include "db/src/feeds/change_reader.hpp"
#include "db/src/feeds/failed_changes.hpp"

namespace ifmap_v1::db {

/// All that a feed selects in one version, as additions.
using Contents = std::function<Touches(const Store&)>;

/// Decides what each call of one feed brings. It has no thread, no lock and no clock. A function that runs
/// out of memory has lost nothing, and can be called again.
class Outbox {
 public:
  Outbox(Consumer consumer, Contents contents, bool may_repeat)
      : consumer_{std::move(consumer)},
        contents_{std::move(contents)},
        keeps_latest_{may_repeat && consumer_.only_changed_properties} {}

  [[nodiscard]] const Consumer& consumer() const { return consumer_; }

  /// Call it before add(). If it returns false, the calls that are due must be made first.
  bool make_way();
  void add(Backlog backlog) noexcept;

  /// Null if no call is due.
  const Delivery* next();
  // How that call has ended: it has returned, or it has thrown and is to be repeated or not.
  void on_returned() noexcept;
  void repeat() noexcept;
  void give_up() noexcept;

  /// About how many changes it has for the callback.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool is_synced() const { return is_synced_; }
  /// Whether what the callback has is in doubt.
  [[nodiscard]] bool is_failing() const { return is_repeating_ || has_lost_changes_; }

 private:
  bool prepare_call();
  Changes read_on();
  void merge_all_into_failed();
  [[nodiscard]] Changes next_to_repeat() const;
  void start_over();
  [[nodiscard]] Delivery describe(bool is_last) const;

  Consumer consumer_;
  Contents contents_;
  bool keeps_latest_;

  std::shared_ptr<const Standing> standing_;  ///< Of the latest backlog. Null before the first.
  std::optional<ChangeReader> reader_;
  VersionPtr to_resend_;  ///< Its whole contents follow the changes.
  VersionPtr latest_;     ///< For a repeat to read whole nodes from, if the changes hold only what differs.
  Delivery in_hand_;
  Changes not_yet_merged_;
  FailedChanges failed_;

  bool is_repeating_ = false;
  bool starts_over_ = false;
  bool is_between_states_ = false;  ///< The last call said that more would follow.
  bool has_lost_changes_ = false;
  bool is_synced_ = false;
};

}  // namespace ifmap_v1::db
