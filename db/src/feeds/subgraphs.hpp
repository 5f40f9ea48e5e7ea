#pragma once

#include <list>
#include <map>
#include <set>
#include <string>

#include "db/src/feeds/offers.hpp"
#include "db/src/feeds/subgraph.hpp"

namespace ifmap_v1::db {

/// The live subgraphs of one graph. It finds those that an edit concerns, without looking at the others.
class Subgraphs {
 public:
  [[nodiscard]] bool empty() const { return all_.empty(); }

  /// Puts all that it holds into `first`.
  void add(std::shared_ptr<const Reach> reach, std::shared_ptr<Subscriber> subscriber, const Store& latest,
           Offers& first);

  /// Moves them to `after`. Unless confirm() follows, they are moved back before the next edit.
  void prepare(const Touches& touches, const Store& before, const Store& after, Offers& offers);
  void confirm() noexcept { is_ahead_ = false; }

 private:
  using Concerned = std::map<Subgraph*, Touches>;

  void note_node(const Touch& touch, const Store& store, Concerned& concerned) const;
  void note_link(const Touch& touch, const Store& store, Concerned& concerned) const;
  void forget(Subgraph* subgraph);
  void forget_all_ended();

  Holders holders_;
  std::map<Subgraph*, std::unique_ptr<Subgraph>> all_;
  /// By the names that would make a node one of their centres. One whose centre may be a UUID is listed under
  /// nullopt too, since a node of any name may get that UUID.
  std::set<std::pair<std::optional<std::string_view>, Subgraph*>> by_centre_;
  std::size_t size_when_swept_ = 0;
  bool is_ahead_ = false;
};

}  // namespace ifmap_v1::db
