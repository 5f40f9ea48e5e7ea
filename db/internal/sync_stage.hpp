#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ifmap/db/stage.hpp"

namespace ifmap_v1::db {

/// What is known of an item that the graph has and a stage's source lacks.
enum class Absence : std::uint8_t {
  fresh,    ///< Nothing yet. These are the only ones that a commit deletes.
  live,     ///< The source has deleted it, at a time when its word counted.
  awaited,  ///< It was lacking when the present wait began.
  recent,   ///< It has come to be lacking since then, as when another stage has added it to the graph.
  // What a source of truth has said.
  exists,
  unattached,
  unknown,
  gone,
  confirmed,  ///< It is gone, and was live.
};

/// Why an addition or an edit is left out of commits.
enum class Objection : std::uint8_t {
  earlier_state,
  smaller_bag,
  replay,      ///< The source has gone to an earlier state live, and may be about to move on again.
  unverified,  ///< It may be outdated, and a source of truth has not been heard about it.
};
inline constexpr std::array objections{Objection::earlier_state, Objection::smaller_bag, Objection::replay,
                                       Objection::unverified};

/// A hash of one thing that can be recognised if it comes back: a value, an item's name, or a UUID. The first
/// two include the UUIDs of the item's nodes, so an object that is made again shares none with its namesake.
using Trait = std::uint64_t;

/// An item that a stage would add or change.
struct Revision {
  std::span<const Trait> traits;
  bool is_addition = false;  ///< Of an item, or only of values to a bag.
  bool shrinks_a_bag = false;
  /// The graph has not taken the source's last word on it, other than as a replay, or another stage has
  /// changed it.
  bool was_disputed = false;
  bool is_bag = false;
};

/// What the additions and edits of a commit would take out of the graph, and put into it.
struct Turnover {
  std::vector<Trait> passed;  ///< The source has had these since the last commit, and has moved on.
  std::vector<Trait> replaced = {};
  std::vector<Trait> written = {};
};

/// A stage with what it takes to decide what to commit. It holds what one source says the graph should be, as
/// a difference from the visible graph. A new one has heard nothing, so every visible item is missing.
///
/// Parts of the difference can be set aside, and commits then pass over them at no cost. An item stays aside
/// until it is taken back, or until the source or another stage's commit says something new of it.
class SyncStage : public Stage {
 public:
  using Stage::Stage;

  /// A hint that these few dozen items come next, which makes a large graph faster to stage.
  void expect(std::span<const Item* const> items) const;

  /// What a commit would do now.
  [[nodiscard]] Difference pending() const;
  /// What it would do if nothing were set aside.
  [[nodiscard]] Difference difference() const;
  /// Whether the item of this name is part of that.
  [[nodiscard]] bool differs_in(const Item& item) const;
  /// A hash for each item of that, which lasts while the source says the same of the item.
  [[nodiscard]] std::vector<Trait> differing_items() const;
  // Each list of these two ends once it has about `most` traits.
  [[nodiscard]] Turnover turnover(std::size_t most) const;
  [[nodiscard]] std::vector<Trait> traits_of_missing(Absence absence, std::size_t most) const;
  /// That of the name of an item of the graph.
  [[nodiscard]] Trait trait_of(const Item& item) const;

  struct Usage {
    std::size_t memory = 0;       ///< In bytes, as the allocator is likely to count them.
    std::size_t fullest_bag = 0;  ///< The most values that an update has left in one bag.
  };
  /// It costs nothing to ask.
  [[nodiscard]] Usage usage() const;

  // These are about what the source has.

  [[nodiscard]] std::size_t size() const;
  /// Whatever the item's value.
  [[nodiscard]] bool has(const Item& item) const;
  /// Of an item that is no bag.
  [[nodiscard]] bool has_value(const Item& item) const;
  [[nodiscard]] bool has_links(const NodeId& node) const;
  [[nodiscard]] std::vector<NodeIdentity> nodes() const;
  /// For another thread to read, while this stage moves on.
  [[nodiscard]] Graph copy() const;
  /// In links, to the farthest node. It walks them all.
  [[nodiscard]] std::size_t depth_from(const NodeId& root) const;
  /// The first call may walk all items. From then on the stage keeps it up to date, and passes it on to the
  /// graph with each commit.
  [[nodiscard]] Digest digest() const;

  // These two are about what `root` reaches. The graph must still be empty.
  [[nodiscard]] Digest digest_from(const NodeId& root) const;
  void remove_what_is_cut_off(const NodeId& root);

  // These are about the visible items that the source lacks. A bag shows its first value.

  [[nodiscard]] std::size_t missing(Absence absence) const;
  /// Links by their type, and properties by the type of their node.
  [[nodiscard]] std::map<std::string, std::size_t> missing_by_type() const;
  /// In an order that lasts while the stage is unchanged.
  [[nodiscard]] std::vector<Item> missing_items(const DeletesPage& page) const;
  [[nodiscard]] std::vector<Item> missing_items(Absence absence, std::size_t most) const;
  /// The next of those that are set aside, and not known to be gone. It moves `place` on, which begins at 0.
  [[nodiscard]] std::vector<Item> kept_items_from(std::size_t& place, std::size_t most) const;

  // These set aside, and take back.

  /// From now on it lists new revisions, and a rebase makes the items that it adds Absence::recent.
  void start_sorting();
  /// Passes each revision since the last call to `objection_to`, and withholds it if that gives one.
  void sort_revisions(const std::function<std::optional<Objection>(const Revision&)>& objection_to);
  [[nodiscard]] std::size_t withheld(Objection objection) const;
  /// With the values that the source has. A bag comes without.
  [[nodiscard]] std::vector<Item> withheld_items(Objection objection, std::size_t most) const;
  /// The next of those that are no bags. It moves `place` on, which begins at 0.
  [[nodiscard]] std::vector<Item> withheld_values_from(Objection objection, std::size_t& place,
                                                       std::size_t most) const;
  /// Sorts a withheld item again, unless the source has another value by now. `objection_to` also gets the
  /// present objection.
  void reconsider(const Item& item,
                  const std::function<std::optional<Objection>(const Revision&, Objection)>& objection_to);
  /// All additions and edits that a commit would make, apart from those of bags.
  void withhold_pending(Objection objection);
  void stop_withholding(Objection objection);
  /// Empties Turnover::passed.
  void forget_passed();

  void reclassify(Absence from, Absence to);
  /// Nothing unless the source lacks the item.
  [[nodiscard]] std::optional<Absence> absence_of(const Item& item) const;
  /// It does nothing unless the source lacks the item.
  void reclassify(const Item& item, Absence to);
  /// Almost surely another number once other items are set aside.
  [[nodiscard]] std::uint64_t fingerprint() const;

  /// Brings it up to date after another stage's commit, at a cost that follows the size of that commit. Its
  /// source is still taken to say the same. Throws std::logic_error if it has missed an earlier commit.
  void rebase();
};

}  // namespace ifmap_v1::db
