#pragma once

#include <string>

#include "db/internal/sync_stage.hpp"
#include "db/src/commit_record.hpp"
#include "db/src/missing_items.hpp"
#include "db/src/store/digester.hpp"
#include "db/src/store/draft.hpp"
#include "db/src/versions/versions.hpp"

namespace ifmap_v1::db {

/// What a source says, kept as a difference against one version of the graph.
///
/// An item is in one of three places: in different() if it is new or has other values, in missing() if it is
/// visible and the source lacks it, or in neither if it is just as it is visible. A bag in different() holds
/// only what would be added to the visible one, or taken out. An item that is only local counts as not there.
/// A missing item that must outlast commits is moved to kept().
class Overlay {
 public:
  /// It has heard nothing, so every visible item is missing.
  explicit Overlay(VersionPtr base);

  [[nodiscard]] const VersionPtr& base() const { return base_; }
  [[nodiscard]] const Store& visible() const { return base_->store(); }
  [[nodiscard]] const Store& different() const { return different_.store(); }
  [[nodiscard]] Draft& different_draft() { return different_; }
  [[nodiscard]] const MissingItems& missing() const { return missing_; }
  [[nodiscard]] const MissingItems& kept() const { return kept_; }
  [[nodiscard]] bool lacks(Slot item) const { return missing_.contains(item) || kept_.contains(item); }
  void await_missing() { missing_.await_all(); }

  [[nodiscard]] Difference pending() const {
    return {different().counts().items() - changed_, changed_, missing_.size()};
  }
  [[nodiscard]] SyncStage::Usage usage() const { return {different_.memory(), fullest_bag_}; }
  [[nodiscard]] bool would_change(const Item& item) const;

  /// Of what the source has. Nothing is spent on it before the first call.
  Digest digest();
  /// Of the graph after a commit, if that is known.
  [[nodiscard]] std::optional<Digest> digest_to_commit() const {
    return kept_.size() == 0 ? digest_ : std::nullopt;
  }

  // After one of these has thrown, only restart() may follow.
  void update(const Item& item);
  void remove(const Item& item);
  void keep_missing() { move_all(missing_, kept_); }
  void keep_as(const Overlay& other);
  void stop_keeping() { move_all(kept_, missing_); }
  /// Moves on to `base`, which `commit` has made of the present one. The source still says the same.
  void rebase(VersionPtr base, const CommitRecord& commit);

  /// Forgets all that it has heard. The source is now taken to have all of `base` that is not kept.
  void restart(VersionPtr base) noexcept;

 private:
  struct Place {
    ItemKey key;
    Slot visible = no_slot;
    Slot different = no_slot;
  };

  [[nodiscard]] Place locate(const Item& item) const;
  /// Whether the source has the item, and as a bag.
  [[nodiscard]] bool has_bag(const Place& place) const;
  [[nodiscard]] bool is_visible_bag(const Place& place) const {
    return place.visible != no_slot && visible().is_bag(place.visible);
  }
  [[nodiscard]] std::int64_t bag_size(const Place& place) const;
  [[nodiscard]] std::int64_t count_in_bag(const Place& place, std::string_view value) const;
  /// Of all that the source has there.
  Digest digest_at(const Place& place);

  void move_all(MissingItems& from, MissingItems& to) const;
  void set_single(Place& place, std::string_view value);
  void start_empty_bag(Place& place);
  void change_bag(Place& place, std::string_view value, std::int64_t count);
  void shrink_difference();
  void rebase_item(Slot item, const Store& before, const CommitRecord& commit);
  void rebase_bag(Place& place, Slot item, const Store& before, const CommitRecord& commit);
  void note_present(const Place& place);
  void note_different(const Place& place);
  void forget_difference(Place& place);

  VersionPtr base_;
  Draft different_;
  MissingItems missing_;
  MissingItems kept_;
  std::size_t changed_ = 0;  ///< How many of `different_` are visible too.
  std::size_t fullest_bag_ = 0;
  std::optional<Digest> digest_;
  Digester digester_;
  std::string buffer_;
};

}  // namespace ifmap_v1::db
