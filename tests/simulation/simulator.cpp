// Puts the client through seeded schedules. docs/simulation.md explains the use and the table.

#include <atomic>
#include <fstream>
#include <iostream>
#include <thread>

#include "tests/simulation/contrail_model.hpp"
#include "tests/simulation/referee.hpp"
#include "tests/simulation/schedule.hpp"

namespace ifmap_v1::sim {
namespace {

struct Tally {
  std::atomic<std::size_t> schedules = 0;
  std::atomic<std::size_t> with_false_delete = 0;
  std::atomic<std::size_t> items = 0;

  void add(std::size_t false_deletes) {
    ++schedules;
    if (false_deletes > 0) ++with_false_delete;
    items += false_deletes;
  }

  void print(std::string_view name) const {
    std::cout << "| " << name << " | " << schedules << " | " << with_false_delete << " | " << items << " |\n";
  }
};

class Simulator {
 public:
  /// Returns whether every promise held.
  bool run(std::uint64_t first_seed, std::uint64_t count) {
    std::atomic<std::uint64_t> next = first_seed;
    std::vector<std::jthread> workers(std::max(1U, std::thread::hardware_concurrency()));
    for (std::jthread& worker : workers) {
      worker = std::jthread{[&] {
        for (std::uint64_t seed = next++; seed < first_seed + count && !has_failed_; seed = next++)
          run_one(seed);
      }};
    }
    workers.clear();
    if (!has_failed_) print();
    return !has_failed_;
  }

 private:
  void run_one(std::uint64_t seed) {
    const Schedule schedule = make_schedule(seed);
    const bool is_truthful = !schedule.has_early_marker;
    Tally& truthful = schedule.has_clock_step ? truthful_with_step_ : truthful_;
    (is_truthful ? truthful : early_)
        .add(play(seed, schedule.lines, {.forbid_false_deletes = is_truthful}, shipped_client));

    const std::vector<std::string> unmarked = schedule.without_markers();
    const std::size_t by_quiet = play(seed, unmarked, {}, shipped_client);
    const std::size_t by_contrail = play(seed, unmarked, {.are_checked = false}, make<ContrailModel>);
    quiet_.add(by_quiet);
    contrail_.add(by_contrail);
    if (schedule.has_purge) return;
    quiet_without_purge_.add(by_quiet);
    contrail_without_purge_.add(by_contrail);
  }

  std::size_t play(std::uint64_t seed, const std::vector<std::string>& lines, Rules rules,
                   const MakeSubject& subject) {
    try {
      return Referee{rules, subject}.play(lines);
    } catch (const std::exception& error) {
      if (has_failed_.exchange(true)) return 0;
      std::cout << "# Seed " << seed << " failed: " << error.what()
                << "\n# Save this output and replay it with: simulator --replay FILE\n"
                << (rules.forbid_false_deletes ? "# truthful\n" : "");
      for (const std::string& line : lines) std::cout << line << '\n';
      return 0;
    }
  }

  void print() const {
    std::cout << "| Client | Schedules | With a false delete | Valid items deleted |\n|---|--:|--:|--:|\n";
    truthful_.print("This one, truthful marker");
    truthful_with_step_.print("This one, truthful marker, and a server's clock steps");
    early_.print("This one, marker set too early");
    quiet_.print("This one, quiet mode");
    contrail_.print("Contrail 3.2's policy");
    quiet_without_purge_.print("Quiet mode, schedules without a purge");
    contrail_without_purge_.print("Contrail's policy, schedules without a purge");
  }

  std::atomic<bool> has_failed_ = false;
  Tally truthful_;
  Tally truthful_with_step_;
  Tally early_;
  Tally quiet_;
  Tally contrail_;
  Tally quiet_without_purge_;
  Tally contrail_without_purge_;
};

void replay(const std::string& path) {
  std::ifstream file{path};
  Rules rules;
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (line == "# truthful") rules.forbid_false_deletes = true;
    if (!line.starts_with('#')) lines.push_back(line);
  }
  std::cout << Referee{rules, shipped_client}.play(lines) << " valid items deleted, and no promise broken\n";
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 2 && arguments[0] == "--replay") {
    replay(arguments[1]);
    return 0;
  }
  if (arguments.empty() || arguments.size() > 2 || arguments[0].starts_with('-')) {
    throw std::invalid_argument{"usage: simulator SCHEDULES [FIRST_SEED] | --replay FILE"};
  }
  return Simulator{}.run(arguments.size() == 2 ? std::stoull(arguments[1]) : 1, std::stoull(arguments[0]))
             ? 0
             : 1;
}

}  // namespace
}  // namespace ifmap_v1::sim

int main(int argc, char** argv) {
  try {
    return ifmap_v1::sim::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
