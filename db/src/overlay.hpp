#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "db/internal/sync_stage.hpp"
#include "db/src/commit_record.hpp"
#include "db/src/kept_items.hpp"
#include "db/src/store/digester.hpp"
#include "db/src/store/draft.hpp"
#include "db/src/versions/versions.hpp"

namespace ifmap_v1::db {

/// What a source says, kept as a difference against one version of the graph.
///
/// An item is in one of three places: in different() if it is new or has other values, in missing() if it is
/// visible and the source lacks it, or in neither if it is just as it is visible. A bag in different() holds
/// only what would be added to the visible one, or taken out. An item that is only local counts as not there.
/// Commits pass over what has been moved from there to kept() or withheld().
class Overlay {
 public:
  /// It has heard nothing, so every visible item is missing.
  explicit Overlay(VersionPtr base);

  [[nodiscard]] const VersionPtr& base() const { return base_; }
  [[nodiscard]] const Store& visible() const { return base_->store(); }
  [[nodiscard]] const Store& different() const { return different_.store(); }
  [[nodiscard]] Draft& different_draft() { return different_; }
  [[nodiscard]] const MissingItems& missing(Absence absence = Absence::fresh) const {
    return absence == Absence::fresh ? missing_ : kept_[absence];
  }
  [[nodiscard]] const KeptItems& kept() const { return kept_; }
  [[nodiscard]] const Store& withheld(Objection objection) const {
    return withheld_.at(static_cast<std::size_t>(objection)).draft.store();
  }
  /// different(), and what is withheld. No item is in two of them.
  [[nodiscard]] std::array<const Store*, objections.size() + 1> revised() const;

  // For slots of visible().
  [[nodiscard]] std::optional<Absence> absence_of(Slot item) const;
  [[nodiscard]] bool lacks(Slot item) const { return missing_.contains(item) || kept_.find(item); }
  [[nodiscard]] bool source_has(Slot item) const { return visible().has_remote_item(item) && !lacks(item); }

  [[nodiscard]] bool revises(const ItemKey& key) const;
  bool has_links(NodeKey key);

  // As in SyncStage.
  [[nodiscard]] Difference pending() const {
    return {different().counts().items() - changed_, changed_, missing_.size()};
  }
  [[nodiscard]] Difference difference() const;
  [[nodiscard]] std::uint64_t fingerprint() const;
  [[nodiscard]] SyncStage::Usage usage() const {
    std::size_t memory = different_.memory();
    for (const Withheld& each : withheld_) memory += each.draft.memory();
    return {memory, fullest_bag_};
  }
  /// As in Turnover.
  [[nodiscard]] const std::vector<Trait>& passed() const { return passed_; }
  void forget_passed() { passed_.clear(); }
  void start_sorting() { is_sorting_ = true; }

  /// Of what the source has. Nothing is spent on it before the first call.
  Digest digest();
  /// Of the graph after a commit, if that is known.
  [[nodiscard]] std::optional<Digest> digest_to_commit() const {
    return difference() == pending() ? digest_ : std::nullopt;
  }

  // After one of these has thrown, only restart() may follow.
  void update(const Item& item);
  void remove(const Item& item);
  void set_absence(Slot item, Absence absence);
  void reclassify(Absence from, Absence to);
  /// `objection_to` gets a slot of different(), and Revision::was_disputed.
  void sort_revisions(const std::function<std::optional<Objection>(Slot, bool)>& objection_to);
  /// `objection_to` gets a slot of different(), and the present objection.
  void reconsider(const Item& item,
                  const std::function<std::optional<Objection>(Slot, Objection)>& objection_to);
  void withhold_pending(Objection objection);
  void stop_withholding(Objection objection);
  /// Moves on to `base`, which `commit` has made of the present one. The source still says the same.
  void rebase(VersionPtr base, const CommitRecord& commit);

  /// Forgets all that it has heard. The source is now taken to have all of `base`, apart from what is set
  /// aside.
  void restart(VersionPtr base) noexcept;

 private:
  struct Place {
    ItemKey key;
    Slot visible = no_slot;
    Slot different = no_slot;
    bool was_disputed = false;
  };

  struct Withheld {
    Draft draft;
    std::size_t changed = 0;  ///< How many of its items are visible too.
  };

  /// What has happened to a slot of `different_` since the revisions were last sorted.
  enum class Novelty : std::uint8_t { none, plain, after_a_dispute };

  [[nodiscard]] Place locate(const ItemKey& key) const;
  /// It takes the item back, if that is withheld.
  Place locate_to_write(const ItemKey& key);
  /// Whether, to the source, a node of the item may be an earlier object of that name.
  [[nodiscard]] bool may_be_of_a_namesake(const ItemKey& key) const;
  void withhold(Slot item, Objection objection);
  /// Returns its slot in `different_`.
  Slot take_back(Slot item, Withheld& from);
  void note_revised(const Place& place);
  /// For an item that is about to be replaced or removed.
  void note_passed(const Place& place, bool is_removed);
  void clear_difference() noexcept;
  /// Whether the source has the item, and as a bag.
  [[nodiscard]] bool has_bag(const Place& place) const;
  [[nodiscard]] bool is_visible_bag(const Place& place) const {
    return place.visible != no_slot && visible().is_bag(place.visible);
  }
  [[nodiscard]] std::int64_t bag_size(const Place& place) const;
  [[nodiscard]] std::int64_t count_in_bag(const Place& place, std::string_view value) const;
  /// Of all that the source has there.
  Digest digest_at(const Place& place);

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
  std::size_t changed_ = 0;  ///< How many of `different_` are visible too.
  std::size_t fullest_bag_ = 0;
  std::optional<Digest> digest_;
  Digester digester_;
  std::string buffer_;
  Slot link_hint_ = no_slot;  ///< The link of visible() that has_links() last found.

  KeptItems kept_;
  Epoch kept_at_ = 0;  ///< Of `base_`, when an item was last added to those.
  std::array<Withheld, objections.size()> withheld_;
  Digest withheld_digest_;
  bool is_sorting_ = false;
  std::vector<Novelty> novelties_;
  std::vector<Slot> unsorted_;
  std::vector<Trait> passed_;
};

}  // namespace ifmap_v1::db
