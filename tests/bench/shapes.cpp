#include "tests/bench/shapes.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include "ifmap/db/stage.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/names.hpp"
#include "ifmap/selector.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/bench/child.hpp"
#include "tests/bench/disputes.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::bench {
namespace {

using Items = std::vector<db::Item>;

/// Of all threads of the process.
double processor_time_of(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void commit_all(db::Stage& stage, const Items& items) {
  for (const db::Item& item : items) stage.update(item);
  stage.commit();
}

Items numbered(std::size_t count, const std::function<db::Item(const std::string& number)>& make) {
  Items items;
  for (std::size_t number = 0; number < count; ++number) items.push_back(make(std::to_string(number)));
  return items;
}

/// A first sync, a resync, and deleting the items one by one.
double life_of(const Items& items) {
  return processor_time_of([&] {
    db::Graph graph;
    db::Stage first{graph};
    commit_all(first, items);
    db::Stage second{graph};
    commit_all(second, items);
    for (const db::Item& item : items) {
      second.remove(item);
      second.commit();
    }
  });
}

double values_in_one_bag(std::size_t count) {
  return life_of(numbered(count, [](const std::string& number) {
    db::Item item{{"n", "a"}, {}, contrail_metadata("bag", fmt::format("{:x>300}", number))};
    item.metadata.cardinality = db::Cardinality::multi;
    return item;
  }));
}

double link_types_at_one_node(std::size_t count) {
  return life_of(numbered(count, [](const std::string& number) {
    return db::Item{{"n", "a"}, db::NodeId{"n", number}, contrail_metadata("link-" + number)};
  }));
}

double types_with_one_name(std::size_t count) {
  return life_of(numbered(count, [](const std::string& number) {
    return db::Item{{"t" + number, "a"}, {}, contrail_metadata("p")};
  }));
}

double array_in_a_json_dump(std::size_t count) {
  std::vector<std::string> elements(count);
  for (std::size_t number = 0; number < count; ++number) elements[number] = fmt::format("element {}", number);
  const test::Scratch scratch;
  const std::filesystem::path dump = scratch.file(
      "dump.json",
      fmt::format(R"({{"nodes": [{{"type": "n", "name": "a", "properties": {{"p": {}}}}}], "links": []}})",
                  elements));
  return processor_time_of([&] { std::ignore = read_files({dump}).value(); });
}

double commit_after_dropping_subgraphs(std::size_t count) {
  const db::NodeId centre{"n", "centre"};
  db::Graph graph;
  db::Stage stage{graph};
  commit_all(stage, numbered(1000, [&](const std::string& number) {
               return db::Item{centre, db::NodeId{"leaf", number}, contrail_metadata("link")};
             }));
  std::vector<db::Feed> feeds;
  while (feeds.size() < count)
    feeds.push_back(graph.subscribe_subgraph({centre, {{"n", {"link"}}}}, [](const db::Changes&) {}));
  graph.wait_for_callbacks();
  feeds.clear();
  return processor_time_of([&] { commit_all(stage, {{centre, {}, contrail_metadata("p")}}); });
}

/// The mean of many, each delivered before the next. Each edit adds `item`, or deletes it again.
double one_edit(const db::Graph& graph, db::Stage& stage, const db::Item& item) {
  constexpr int pairs = 1000;
  graph.wait_for_callbacks();
  const double all = processor_time_of([&] {
    for (int pair = 0; pair < pairs; ++pair) {
      commit_all(stage, {item});
      graph.wait_for_callbacks();
      stage.remove(item);
      stage.commit();
      graph.wait_for_callbacks();
    }
  });
  return all / (2 * pairs);
}

double edit_under_watch_around(std::size_t count) {
  db::Graph graph;
  db::Stage stage{graph};
  commit_all(stage, mock::generate(count));
  // That is nearly all of the graph.
  const db::Feed feed =
      subscribe(graph, {.around = "default-domain", .depth = 4}, [](const db::Changes&) {}, 1000);
  return one_edit(
      graph, stage,
      {{"domain", "default-domain"}, db::NodeId{"project", "new"}, contrail_metadata("domain-project")});
}

double edit_at_a_node_with_properties(std::size_t count) {
  db::Graph graph;
  db::Stage stage{graph};
  commit_all(stage, numbered(count, [](const std::string& number) {
               return db::Item{{"n", "a"}, {}, contrail_metadata("p" + number)};
             }));
  const db::Feed feed = graph.subscribe({.only_changed_properties = true}, [](const db::Changes&) {});
  return one_edit(graph, stage, {{"n", "a"}, {}, contrail_metadata("new")});
}

double megabytes_after_names_came_and_went(std::size_t count) {
  const auto heap = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd) / 1e6; };
  const double before = heap();
  db::Graph graph;
  db::Stage stage{graph};
  db::Item item{{"n", "a"}, {}, contrail_metadata("first")};
  for (std::size_t number = 0; number < count; ++number) {
    stage.remove(item);
    item.metadata.name = fmt::format("name-{}", number);
    commit_all(stage, {item});
  }
  return heap() - before;
}

struct Shape {
  const char* name;
  double (*cost)(std::size_t);
  std::size_t size;
  double most_growth;  ///< For ten times the size.
};

/// Each in a process of its own, so that none finds the heap as another has left it.
double best_of_three(const Shape& shape, std::size_t size) {
  static auto& costs = shared<std::array<double, 3>>();
  for (double& cost : costs) run_child([&] { cost = shape.cost(size); });
  return std::ranges::min(costs);
}

}  // namespace

bool measure_shapes() {
  const std::array<Shape, 9> shapes{{
      {"Values of 300 bytes in one bag", values_in_one_bag, 1000, 15},
      {"Link types at one node", link_types_at_one_node, 5000, 15},
      {"Node types that share one name", types_with_one_name, 3000, 15},
      {"Elements of an array in a JSON dump", array_in_a_json_dump, 4000, 15},
      {"The first commit after dropping subgraphs that share 1,000 nodes", commit_after_dropping_subgraphs,
       500, 15},
      {"One edit under `watch --around`, by the items of the graph", edit_under_watch_around, 100'000, 2},
      {"One edit at a node, by its properties", edit_at_a_node_with_properties, 5000, 2},
      {"One commit with a standby, by the open disputes",
       [](std::size_t count) { return commit_beside_disputes(count, Existence::exists); }, 3000, 2},
      {"The same, by the unattached items that are kept",
       [](std::size_t count) { return commit_beside_disputes(count, Existence::unattached); }, 3000, 2},
  }};
  fmt::print("\n| Shape | N | Processor time at N | At 10 N | Times |\n|---|--:|--:|--:|--:|\n");
  bool are_all_in_bounds = true;
  for (const Shape& shape : shapes) {
    const double small = best_of_three(shape, shape.size);
    const double large = best_of_three(shape, 10 * shape.size);
    const bool is_in_bounds = large <= shape.most_growth * small;
    are_all_in_bounds = are_all_in_bounds && is_in_bounds;
    fmt::print("| {} | {} | {:.3f} ms | {:.3f} ms | {:.1f}{} |\n", shape.name, shape.size, small * 1e3,
               large * 1e3, large / small, is_in_bounds ? "" : ", too many");
  }
  fmt::print("\nAfter a million metadata names have come and gone, the graph takes {:.2f} MB.\n",
             megabytes_after_names_came_and_went(1'000'000));
  return are_all_in_bounds;
}

}  // namespace ifmap_v1::bench
