#pragma once

#include <random>
#include <set>

#include "ifmap/publisher.hpp"
#include "tests/support/items.hpp"

// A plain model of what a publisher is given, and of what its servers should have.
namespace ifmap_v1::test {

inline db::Digest sum_of(const Items& items) {
  db::Digest digest;
  for (const db::Item& item : items) digest += db::Digest::of(item);
  return digest;
}

inline Items reachable_part(Items items) {
  std::set<db::NodeId> reached{config_root()};
  for (std::size_t before = 0; std::exchange(before, reached.size()) != reached.size();) {
    for (const db::Item& item : items) {
      if (item.peer && (reached.contains(item.node) || reached.contains(*item.peer)))
        reached.insert({item.node, *item.peer});
    }
  }
  std::erase_if(items, [&](const db::Item& item) { return !reached.contains(item.node); });
  return items;
}

/// A small graph with few links, so that batches often cut a part off or join one.
class RandomDatabase {
 public:
  explicit RandomDatabase(unsigned seed) : random_{seed} {}

  Batch next_batch() {
    const Items held = items();
    Batch batch;
    for (auto left = random_() % (2 + (held.size() / 8)); left > 0 && !held.empty(); --left)
      stage_.remove(batch.deletes.emplace_back(held[random_() % held.size()]));
    for (auto left = random_() % 5; left > 0; --left) stage_.update(batch.updates.emplace_back(any_item()));
    stage_.commit();
    return batch;
  }

  [[nodiscard]] const db::Graph& graph() const { return graph_; }
  [[nodiscard]] Items items() const { return contents(graph_); }

 private:
  db::Item any_item() {
    const auto node = [this] {
      const auto number = random_() % 14;
      return number < 2 ? to_string(config_root()) : "t:" + std::to_string(number);
    };
    const bool is_bag = random_() % 3 == 0;
    const std::string name = is_bag ? "bag" : "single";
    const std::string value = std::to_string(random_() % 2);
    const std::string one = node();
    const db::Item item = random_() % 2 == 0 ? property(one, name, value) : link(one, node(), name, value);
    return is_bag ? in_bag(item) : item;
  }

  std::mt19937 random_;
  db::Graph graph_;
  db::Stage stage_{graph_};
};

}  // namespace ifmap_v1::test
