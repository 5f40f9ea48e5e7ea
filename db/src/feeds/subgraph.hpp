#pragma once

#include <list>
#include <memory>
#include <queue>
#include <unordered_map>
#include <vector>

#include "db/src/feeds/reach.hpp"
#include "db/src/feeds/subscriber.hpp"

namespace ifmap_v1::db {

class Subgraph;

/// For each node, the subgraphs that hold it.
using Holders = std::unordered_map<Slot, std::list<Subgraph*>>;

/// The nodes within a Reach, kept up to date at a cost that follows what moves.
///
/// Each member remembers the link that it was reached by, which makes a tree. A new link is followed from
/// where it is. A deleted link matters only if it is in that tree: the members below it are then cut off, and
/// those that another link leads to are reached again.
class Subgraph {
 public:
  /// It starts out empty, and keeps itself listed in `holders`.
  Subgraph(std::shared_ptr<const Reach> reach, std::shared_ptr<Subscriber> subscriber, Holders& holders)
      : reach_{std::move(reach)}, subscriber_{std::move(subscriber)}, holders_{&holders} {}
  Subgraph(const Subgraph&) = delete;
  Subgraph& operator=(const Subgraph&) = delete;
  ~Subgraph();

  /// All that is within the reach, as additions.
  static Touches contents(const std::shared_ptr<const Reach>& reach, const Store& store);

  [[nodiscard]] const Reach& reach() const { return *reach_; }
  [[nodiscard]] bool holds(Slot node) const { return members_.contains(node); }
  [[nodiscard]] Subscriber& subscriber() const { return *subscriber_; }

  /// Takes the touches of an edit that are at its members, and returns those for its subscriber.
  Touches update(const Touches& nearby, const Store& before, const Store& after);
  /// Makes it right for this store, in whatever state a failed edit has left it.
  void reset(const Store& store);

 private:
  static constexpr std::size_t cut_off = Reach::any_depth;

  struct Member {
    std::size_t distance = cut_off;  ///< In links. Without a limit on the depth it does not matter, and is 0.
    Slot via = no_slot;
    std::list<Subgraph*>::iterator listing = {};
  };
  using Members = std::unordered_map<Slot, Member>;

  /// The work of one update.
  struct Search {
    using Arrival = std::pair<std::size_t, Slot>;

    const Store* store;
    std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> nearest_first = {};
    std::vector<Slot> in_doubt = {};  ///< The members that have been cut off.
    std::vector<Slot> entered = {};
    std::vector<Slot> left = {};
  };

  void start_anew(Search& search, std::vector<Slot> centres);
  bool repair(Search& search, const Touches& nearby, const Store& before);
  void cut_off_if_via(Search& search, Slot node, Slot link);
  void try_link(Search& search, Slot from, Slot link, Slot to);
  void arrive(Search& search, Slot node, std::size_t distance, Slot via);
  void finish(Search& search);

  [[nodiscard]] std::size_t one_beyond(std::size_t distance) const {
    return reach_->depth == Reach::any_depth ? 0 : distance + 1;
  }
  Member& enter(Slot node);
  void unlist(Slot node, const Member& member);

  [[nodiscard]] Touches report(const Search& search, const Touches& nearby, const Store& before) const;
  template <class Visit>
  void for_each_link_in_question(const Search& search, Slot moved, Visit visit) const;

  std::shared_ptr<const Reach> reach_;
  std::shared_ptr<Subscriber> subscriber_;
  Holders* holders_;
  std::vector<Slot> centres_;
  Members members_;
};

}  // namespace ifmap_v1::db
