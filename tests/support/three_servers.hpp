#pragma once

#include <array>
#include <random>

#include "tests/support/watched_client.hpp"

// Three servers that are killed and refilled at random, under a stream of changes.
namespace ifmap_v1::test::churning {

/// Batch N adds the machine N, deletes the one that is `lifetime` older, and sets the counter to N. So what
/// a graph must hold follows from its counter.
inline constexpr std::size_t lifetime = 50;

inline db::Item machine(std::size_t number) {
  return link("config-root:root", "vm:" + std::to_string(number), "runs");
}
inline db::Item counter(std::size_t number) {
  return property("config-root:root", "count", std::to_string(number));
}

/// A publisher that is interrupted at any of its steps.
class ThreeServers {
 public:
  ThreeServers() {
    for (mock::Server& server : servers_) fill(server, whole_graph(), {"db", batch_});
  }

  [[nodiscard]] ClientOptions client_options() const {
    return options_for({&servers_.at(0), &servers_.at(1), &servers_.at(2)});
  }

  [[nodiscard]] Items whole_graph() const {
    Items items = fixed_;
    for (std::size_t age = 0; age < lifetime; ++age) items.push_back(machine(batch_ - age));
    items.push_back(counter(batch_));
    return items;
  }

  /// To each server in turn, in any order. `victim`, if any, is killed somewhere in between.
  void publish_a_batch(const std::string& victim = {}) {
    ++batch_;
    std::array<std::size_t, 3> order{0, 1, 2};
    std::ranges::shuffle(order, random_);
    std::size_t steps_to_kill = random_() % 9;
    const auto step = [&](const std::function<void()>& work) {
      work();
      if (steps_to_kill-- == 0 && !victim.empty()) kill(victim);
    };
    for (const std::size_t index : order) {
      mock::Server& server = servers_.at(index);
      step([&] { server.publish(Items{machine(batch_), counter(batch_)}); });
      step([&] { server.remove(Items{machine(batch_ - lifetime)}); });
      step([&] { mark_unless_partial(index); });
    }
  }

  [[nodiscard]] bool is_whole() const {
    return std::ranges::count(batches_to_refill_, 0U) == std::ssize(batches_to_refill_);
  }
  [[nodiscard]] bool has_a_whole_server() const { return std::ranges::count(batches_to_refill_, 0U) > 0; }
  [[nodiscard]] const std::array<mock::Server, 3>& servers() const { return servers_; }
  [[nodiscard]] std::string any_server() { return servers_.at(random_() % servers_.size()).url(); }

  [[nodiscard]] std::size_t open_sessions() const {
    std::size_t count = 0;
    for (const mock::Server& server : servers_) count += server.counters().open_sessions;
    return count;
  }

 private:
  void kill(const std::string& victim) {
    for (std::size_t index = 0; index < servers_.size(); ++index) {
      if (servers_.at(index).url() != victim) continue;
      // Often it lacks too little for a hold to hide a mistake.
      const std::size_t lacks = random_() % (random_() % 2 == 0 ? 20 : fixed_.size());
      servers_.at(index).restart(std::span{fixed_}.first(fixed_.size() - lacks));
      batches_to_refill_.at(index) = 2 + (random_() % 60);
    }
  }

  void mark_unless_partial(std::size_t index) {
    std::size_t& left = batches_to_refill_.at(index);
    if (left == 1) servers_.at(index).publish(whole_graph());
    if (left > 0) --left;
    if (left == 0) servers_.at(index).mark({"db", batch_});
  }

  Items fixed_ = mock::generate(300);
  std::size_t batch_ = lifetime;
  std::array<mock::Server, 3> servers_;
  std::array<std::size_t, 3> batches_to_refill_{};
  std::mt19937 random_{1};
};

/// Judges every change that a client of ThreeServers reports.
class Auditor {
 public:
  void check(const db::Changes& changes) {
    // The counter first, which says what may go.
    for (const db::Change& change : changes) {
      if (const auto* node = std::get_if<db::NodeChange>(&change)) check(*node);
    }
    for (const db::Change& change : changes) {
      if (const auto* link = std::get_if<db::LinkChange>(&change)) check(*link);
    }
  }

  std::size_t false_deletes = 0;
  std::size_t rollbacks = 0;

 private:
  void check(const db::NodeChange& change) {
    if (change.after.size() < change.before.size()) ++false_deletes;
    const auto found = std::ranges::find(change.after, "count", &db::Metadata::name);
    if (found == change.after.end()) return;
    const std::size_t batch = std::stoul(found->value.content);
    if (batch < std::exchange(batch_, batch)) ++rollbacks;
  }

  void check(const db::LinkChange& change) {
    const bool is_machine = change.id.type == "runs";
    const std::size_t number = is_machine ? std::stoul(change.id.ends[1].name) : 0;
    if (change.kind == db::ChangeKind::added) {
      if (is_machine && number <= last_deleted_) ++rollbacks;
    } else if (is_machine && change.kind == db::ChangeKind::deleted && number + lifetime <= batch_) {
      last_deleted_ = std::max(last_deleted_, number);
    } else {
      ++false_deletes;
    }
  }

  std::size_t batch_ = 0;
  std::size_t last_deleted_ = 0;
};

}  // namespace ifmap_v1::test::churning
