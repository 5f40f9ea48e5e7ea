#pragma once

#include <mutex>
#include <vector>

#include "db/src/graph_state.hpp"
#include "db/src/store/draft.hpp"

namespace ifmap_v1::db {

/// Builds the next version of a graph, with all that follows from it for local items and feeds. It waits for
/// another edit, and for no reader. Until publish() has returned, it has changed nothing.
class Edit {
 public:
  explicit Edit(GraphState& graph);

  [[nodiscard]] bool is_graph_empty() const { return before_->store().counts().items() == 0; }

  /// Writes an item of a stage's difference, and returns its slot in the graph.
  Slot put_remote(const Store& difference, Slot item);
  /// The item stays, with its local value, if the application has it too.
  void erase_remote(Slot item);
  /// In place of the two above, if the graph is empty. See Draft::adopt().
  void adopt(const Store& difference);
  /// A stage must call it last. Local items do not count, so other edits leave the digest as it is.
  void set_digest(std::optional<Digest> digest) { draft_.set_digest(digest); }
  /// A stage sets it, even if it writes nothing. Local edits leave it as it is.
  void set_standing(StandingPtr standing) { standing_ = std::move(standing); }
  /// Its claim has changed.
  void follow(const Wish& wish);

  /// Returns the latest version. The edit is then over.
  VersionPtr publish();

 private:
  void note(Slot item);
  void put_local(const ItemKey& key, const Value& value);
  void settle_local_items();

  GraphState* graph_;
  std::lock_guard<std::mutex> lock_;
  VersionPtr before_;
  StandingPtr standing_;
  Draft draft_;
  std::string buffer_;
  std::vector<Item> unsettled_;  ///< Items that may have got or lost a claim.
  std::vector<Slot> written_;    ///< Kept only if there are feeds.
  bool has_written_ = false;
  bool has_adopted_ = false;
};

}  // namespace ifmap_v1::db
