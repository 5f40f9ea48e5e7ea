#pragma once

#include <map>
#include <random>

#include <gtest/gtest.h>

#include "tests/support/items.hpp"

namespace ifmap_v1::test {

/// A consumer's own copy, built from changes alone. It checks that each change fits what it has.
class Follower {
 public:
  void apply(const db::Changes& changes) {
    for (const db::Change& change : changes) {
      if (const auto* node = std::get_if<db::NodeChange>(&change)) {
        apply_to(nodes_, *node);
        continue;
      }
      const auto& link = std::get<db::LinkChange>(change);
      EXPECT_TRUE(nodes_.contains(link.id.ends[0]) && nodes_.contains(link.id.ends[1]));
      apply_to(links_, link);
    }
  }

  [[nodiscard]] std::size_t nodes() const { return nodes_.size(); }
  [[nodiscard]] Items items() const {
    Items all;
    for (const auto& [id, properties] : nodes_) {
      for (const db::Metadata& metadata : properties) all.push_back({id, std::nullopt, metadata});
    }
    for (const auto& [id, data] : links_) {
      for (const db::Metadata& metadata : data) all.push_back({id.ends[0], id.ends[1], metadata});
    }
    return sorted(all);
  }

 private:
  static void apply_to(auto& held, const auto& change) {
    EXPECT_EQ(held.contains(change.id), change.kind != db::ChangeKind::added);
    EXPECT_TRUE(held[change.id] == change.before);
    EXPECT_TRUE(change.kind != db::ChangeKind::changed || change.replaced || change.before != change.after);
    held[change.id] = change.after;
    if (change.kind == db::ChangeKind::deleted) held.erase(change.id);
  }

  std::map<db::NodeId, std::vector<db::Metadata>> nodes_;
  std::map<db::LinkId, std::vector<db::Metadata>> links_;
};

inline db::Item random_item(std::mt19937& random) {
  const auto pick = [&](unsigned choices) { return std::to_string(random() % choices); };
  const auto node = [&] { return "t" + pick(2) + ":" + pick(6); };
  const bool is_bag = random() % 4 == 0;
  const std::string name = (is_bag ? "bag" : "single") + pick(2);
  const db::Item item =
      random() % 2 == 0 ? property(node(), name, pick(2)) : link(node(), node(), name, pick(2));
  return sorted({is_bag ? in_bag(item) : item}).front();
}

}  // namespace ifmap_v1::test
