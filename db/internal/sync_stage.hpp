#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "ifmap/db/stage.hpp"

namespace ifmap_v1::db {

/// A stage with what it takes to decide whether to commit it. It holds what one source says the graph should
/// be, as a difference from the visible graph. A new one has heard nothing, so every visible item is missing.
class SyncStage : public Stage {
 public:
  using Stage::Stage;

  /// A hint that these few dozen items come next, which makes a large graph faster to stage.
  void expect(std::span<const Item* const> items) const;

  /// What a commit would do now.
  [[nodiscard]] Difference pending() const;
  /// How many items the graph would hold after it.
  [[nodiscard]] std::size_t size() const;
  /// Of what the source has. The first call may walk all of that. From then on the stage keeps it up to date,
  /// and passes it on to the graph with each commit.
  [[nodiscard]] Digest digest() const;
  struct Usage {
    std::size_t memory = 0;       ///< In bytes, as the allocator is likely to count them.
    std::size_t fullest_bag = 0;  ///< The most values that an update has left in one bag.
  };
  /// Since the last commit. It costs nothing to ask.
  [[nodiscard]] Usage usage() const;
  /// Whether the source has a link at `node`.
  [[nodiscard]] bool has_links(const NodeId& node) const;

  /// Whether it would add, change or delete the item of this name.
  [[nodiscard]] bool would_change(const Item& item) const;
  /// The items that it would add or change, without their values.
  [[nodiscard]] std::vector<Item> updated_items() const;
  /// The nodes of those items. A node has its UUID only if its id-perms is among them.
  [[nodiscard]] std::vector<NodeIdentity> updated_nodes() const;

  // These two are about what `root` reaches. The graph must still be empty.
  [[nodiscard]] Digest digest_from(const NodeId& root) const;
  void remove_what_is_cut_off(const NodeId& root);

  // These are about the visible items that the source lacks. A commit deletes them, unless they are kept.
  /// Whatever the item's value.
  [[nodiscard]] bool is_missing(const Item& item) const;
  /// Links by their type, and properties by the type of their node.
  [[nodiscard]] std::map<std::string, std::size_t> missing_by_type() const;
  /// The items themselves, in an order that lasts while the stage is unchanged. A bag shows its first value.
  [[nodiscard]] std::vector<Item> missing_items(const DeletesPage& page) const;
  /// Almost surely another number once other items are missing. So it is after a commit, unless some are
  /// kept.
  [[nodiscard]] std::uint64_t missing_fingerprint() const;
  [[nodiscard]] bool misses_the_same(const SyncStage& other) const;

  /// No commit deletes an item that is missing now, until remove() names it. One that the source sends is
  /// no longer missing, and so no longer kept.
  void keep_missing();
  /// The same for only those that `other` keeps. Both stages must be up to date.
  void keep_as(const SyncStage& other);
  /// The next commit deletes all that is missing again. rebase() has the same effect.
  void stop_keeping();
  [[nodiscard]] std::size_t kept() const;

  /// Starts to wait for exactly the items that are missing now. awaited() counts down as each first comes
  /// back.
  void await_missing();
  [[nodiscard]] std::size_t awaited() const;

  /// Brings it up to date after another stage's commit, at a cost that follows the size of that commit. Its
  /// source is still taken to say the same. Throws std::logic_error if it has missed an earlier commit.
  void rebase();
};

}  // namespace ifmap_v1::db
