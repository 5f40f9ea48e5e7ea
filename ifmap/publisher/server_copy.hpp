#pragma once

#include <span>
#include <string>

#include "db/internal/mirror.hpp"
#include "ifmap/protocol/marker_watch.hpp"
#include "ifmap/publisher/goal.hpp"
#include "ifmap/publisher/others.hpp"

namespace ifmap_v1::publisher {

/// What a server holds, as the publisher's own subscription tells it: our items, those of others, and the
/// marker. The subscription stays open, so it also shows whether a write has arrived, and what others do.
class ServerCopy {
 public:
  ServerCopy(Goal goal, const db::NodeId& root, std::string publisher_id)
      : goal_{std::move(goal)},
        publisher_id_{std::move(publisher_id)},
        mirror_{goal_.graph, root},
        marker_{root} {}

  /// Returns whether the entry is of our publisher.
  bool apply(const Entry& entry);
  /// irond does not report every delete, so ours count as soon as they are sent.
  void on_deleting(std::span<const db::Item> items);

  [[nodiscard]] const Goal& goal() const { return goal_; }
  [[nodiscard]] bool can_move_to(const Goal& goal) const {
    return mirror_.agrees() || goal.graph == goal_.graph;
  }
  void move_to(Goal goal);

  /// What to publish for an item of the goal. One that another publisher has set counts as there from now on.
  std::vector<db::Item> values_to_write(db::Pinned::Place item);

  [[nodiscard]] const std::string& publisher_id() const { return publisher_id_; }
  [[nodiscard]] const db::Mirror& mirror() const { return mirror_; }
  [[nodiscard]] const Others& others() const { return others_; }
  [[nodiscard]] const protocol::MarkerWatch& marker() const { return marker_; }
  [[nodiscard]] std::size_t memory() const { return mirror_.memory() + others_.memory(); }
  /// For people: an item in which the server differs from the goal, or else the marker.
  [[nodiscard]] std::string a_difference() const;

 private:
  Goal goal_;
  std::string publisher_id_;
  db::Mirror mirror_;
  Others others_;
  protocol::MarkerWatch marker_;
};

}  // namespace ifmap_v1::publisher
