#pragma once

#include "ifmap/db/local.hpp"
#include "tests/support/follower.hpp"

namespace ifmap_v1::test {

/// Server changes, resyncs and local items, some of them by UUID.
class Churn {
 public:
  Churn(db::Graph& graph, unsigned seed) : graph_{&graph}, stage_{graph}, random_{seed} {}

  void step() {
    if (random_() % 15 == 0) resync_with_losses();
    for (auto left = random_() % 8; left > 0; --left) {
      const Items held = contents(*graph_);
      db::Item item = random_item(random_);
      if (random_() % 6 == 0) item = id_perms(to_string(item.node), random_uuid());
      if (random_() % 5 == 0) change_local(item);
      if (held.size() > random_() % 80) {
        stage_.remove(held[random_() % held.size()]);
      } else {
        stage_.update(item);
      }
    }
    stage_.commit();
  }

 private:
  db::Uuid random_uuid() { return {1, random_() % 4}; }

  void resync_with_losses() {
    stage_ = db::Stage{*graph_};
    for (const db::Item& item : contents(*graph_)) {
      if (random_() % 3 != 0) stage_.update(item);
    }
  }

  void change_local(const db::Item& item) {
    if (locals_.size() > 4) {
      db::Local{*graph_}.remove(locals_.front());
      locals_.erase(locals_.begin());
    }
    const db::End peer = item.peer ? db::End{*item.peer} : db::End{random_uuid()};
    db::Local{*graph_}.add(
        locals_.emplace_back(db::LocalItem{item.node, peer, contrail_metadata("single0", "local")}));
  }

  db::Graph* graph_;
  db::Stage stage_;
  std::mt19937 random_;
  std::vector<db::LocalItem> locals_;
};

}  // namespace ifmap_v1::test
