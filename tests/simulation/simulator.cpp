// Puts the client through seeded schedules. docs/simulation.md explains the use and the tables.

#include <array>
#include <atomic>
#include <fstream>
#include <iostream>
#include <thread>

#include <fmt/format.h>

#include "tests/simulation/contrail_model.hpp"
#include "tests/simulation/referee.hpp"
#include "tests/simulation/schedule.hpp"

namespace ifmap_v1::sim {
namespace {

struct Tally {
  std::atomic<std::size_t> schedules = 0;
  std::atomic<std::size_t> with_false_delete = 0;
  std::atomic<std::size_t> losing_a_quarter = 0;
  std::atomic<std::size_t> items = 0;
  std::atomic<std::int64_t> stale_milliseconds = 0;
  std::atomic<std::int64_t> needless_milliseconds = 0;
  std::atomic<std::int64_t> milliseconds_despite_answers = 0;
  std::atomic<std::size_t> subscriptions = 0;

  void add(const Outcome& outcome) {
    ++schedules;
    if (outcome.false_deletes > 0) ++with_false_delete;
    if (outcome.has_lost_a_quarter) ++losing_a_quarter;
    items += outcome.false_deletes;
    stale_milliseconds += std::chrono::floor<std::chrono::milliseconds>(outcome.stale).count();
    needless_milliseconds += std::chrono::floor<std::chrono::milliseconds>(outcome.needlessly_stale).count();
    milliseconds_despite_answers +=
        std::chrono::floor<std::chrono::milliseconds>(outcome.stale_despite_answers).count();
    subscriptions += outcome.subscriptions;
  }

  void print(std::string_view name) const {
    const auto mean = [this](auto sum) {
      return static_cast<double>(sum) / static_cast<double>(std::max<std::size_t>(schedules, 1));
    };
    const std::string with_a_sound_api =
        milliseconds_despite_answers == needless_milliseconds
            ? ""
            : fmt::format(" ({:.0f} s)", mean(milliseconds_despite_answers.load()) / 1000);
    std::cout << fmt::format("| {} | {} | {} | {} | {} | {:.0f} s | {:.0f} s{} | {:.1f} |\n", name,
                             schedules.load(), with_false_delete.load(), losing_a_quarter.load(),
                             items.load(), mean(stale_milliseconds.load()) / 1000,
                             mean(needless_milliseconds.load()) / 1000, with_a_sound_api,
                             mean(subscriptions.load()));
  }
};

/// The same schedules without a standby and with one.
struct BothWays {
  Tally without;
  Tally with;

  void print(std::string_view name) const {
    without.print(name);
    with.print("The same, with a standby");
  }
  [[nodiscard]] bool is_worse_with() const {
    return with.with_false_delete > without.with_false_delete || with.items > without.items;
  }
};

enum class Evidence : std::uint8_t { markers, api, digests };

class Simulator {
 public:
  /// The model of Contrail's policy is only there to be compared with, and no run can fail by it.
  Simulator(Evidence evidence, bool compares_with_contrail)
      : evidence_{evidence}, compares_with_contrail_{compares_with_contrail} {}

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
    if (has_failed_) return false;
    print();
    const bool is_worse = std::ranges::any_of(std::array{&truthful_, &truthful_with_step_, &early_, &quiet_},
                                              &BothWays::is_worse_with);
    if (is_worse) std::cout << "There are more false deletes with a standby than without.\n";
    return !is_worse;
  }

 private:
  void run_one(std::uint64_t seed) {
    if (evidence_ == Evidence::digests) {
      const std::vector<std::string> lines = make_schedule_with_digests(seed);
      BothWays& tallies = seed % 2 == 1 ? with_digests_ : with_the_publisher_;
      const Rules rules{.require_whole_generations = true};
      return play_each_way(seed, lines, rules, tallies);
    }
    if (evidence_ == Evidence::api) {
      play_each_way(seed, make_schedule_with_an_api(seed), {}, with_an_api_);
      return play_each_way(seed, make_schedule_with_late_publishers(seed), {.forbid_stale_verdicts = true},
                           with_late_publishers_);
    }
    const Schedule schedule = make_schedule(seed);
    const bool is_truthful = !schedule.has_early_marker;
    BothWays& truthful = schedule.has_clock_step ? truthful_with_step_ : truthful_;
    BothWays& marked = is_truthful ? truthful : early_;
    play_each_way(seed, schedule.lines, {.forbid_false_deletes = is_truthful, .forbid_large_losses = true},
                  marked);

    const std::vector<std::string> unmarked = schedule.without_markers();
    play_each_way(seed, unmarked, {}, quiet_);
    if (!compares_with_contrail_) return;

    const Outcome by_contrail =
        play(seed, without_client_troubles(unmarked), {.are_checked = false}, make<ContrailModel>);
    contrail_.add(by_contrail);
    if (!schedule.has_purge) contrail_without_purge_.add(by_contrail);
  }

  void play_each_way(std::uint64_t seed, const std::vector<std::string>& lines, Rules rules,
                     BothWays& tallies) {
    tallies.without.add(play(seed, lines, rules, shipped_client));
    tallies.with.add(play(seed, with_standby(lines), rules, shipped_client));
    if (seed % 5 == 0) play(seed, as_a_fetch(lines, seed), rules, shipped_client);
  }

  Outcome play(std::uint64_t seed, const std::vector<std::string>& lines, Rules rules,
               const MakeSubject& subject) {
    try {
      return Referee{rules, subject}.play(lines);
    } catch (const std::exception& error) {
      if (has_failed_.exchange(true)) return {};
      std::cout << "# Seed " << seed << " failed: " << error.what()
                << "\n# Save this output and replay it with: simulator --replay FILE\n"
                << (rules.forbid_false_deletes ? "# truthful\n" : "")
                << (rules.forbid_large_losses ? "# marked\n" : "")
                << (rules.forbid_stale_verdicts ? "# healthy\n" : "")
                << (rules.require_whole_generations ? "# digests\n" : "");
      for (const std::string& line : lines) std::cout << line << '\n';
      return {};
    }
  }

  void print() const {
    std::cout << "| Client | Schedules | With a false delete | Over a quarter | Valid items deleted | Stale "
                 "| Needlessly | "
                 "Subscriptions |\n"
                 "|---|--:|--:|--:|--:|--:|--:|--:|\n";
    if (evidence_ == Evidence::digests) {
      with_digests_.print("This one, with digests from a careless publisher");
      return with_the_publisher_.print("This one, fed by `ifmap::Publisher`");
    }
    if (evidence_ == Evidence::api) {
      with_an_api_.print("This one, with a source of truth");
      return with_late_publishers_.print("This one, with healthy publishers that are late");
    }
    truthful_.print("This one, truthful marker");
    truthful_with_step_.print("This one, truthful marker, and a server's clock steps");
    early_.print("This one, marker set too early");
    quiet_.print("This one, quiet mode");
    if (!compares_with_contrail_) return;
    contrail_.print("Contrail 3.2's policy");
    contrail_without_purge_.print("Contrail's policy, schedules without a purge");
  }

  Evidence evidence_;
  bool compares_with_contrail_;
  std::atomic<bool> has_failed_ = false;
  BothWays truthful_;
  BothWays truthful_with_step_;
  BothWays early_;
  BothWays quiet_;
  BothWays with_an_api_;
  BothWays with_late_publishers_;
  BothWays with_digests_;
  BothWays with_the_publisher_;
  Tally contrail_;
  Tally contrail_without_purge_;
};

void replay(const std::string& path) {
  std::ifstream file{path};
  Rules rules{.log = &std::cout};
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (line == "# truthful") rules.forbid_false_deletes = true;
    if (line == "# marked") rules.forbid_large_losses = true;
    if (line == "# healthy") rules.forbid_stale_verdicts = true;
    if (line == "# digests") rules.require_whole_generations = true;
    if (!line.starts_with('#')) lines.push_back(line);
  }
  const Outcome outcome = Referee{rules, shipped_client}.play(lines);
  std::cout << outcome.false_deletes << " valid items deleted, and no promise broken\n";
}

int run(std::vector<std::string> arguments) {
  if (arguments.size() == 2 && arguments[0] == "--replay") {
    replay(arguments[1]);
    return 0;
  }
  std::vector<Evidence> chosen;
  if (std::erase(arguments, "--markers") > 0) chosen.push_back(Evidence::markers);
  if (std::erase(arguments, "--api") > 0) chosen.push_back(Evidence::api);
  if (std::erase(arguments, "--digests") > 0) chosen.push_back(Evidence::digests);
  const bool prints_all_tables = chosen.empty();
  if (prints_all_tables) chosen = {Evidence::markers, Evidence::api, Evidence::digests};
  if (arguments.empty() || arguments.size() > 2 || arguments[0].starts_with('-')) {
    throw std::invalid_argument{
        "usage: simulator SCHEDULES [FIRST_SEED] [--markers] [--api] [--digests] | --replay FILE"};
  }
  const std::uint64_t first_seed = arguments.size() == 2 ? std::stoull(arguments[1]) : 1;
  for (const Evidence evidence : chosen) {
    if (!Simulator{evidence, prints_all_tables}.run(first_seed, std::stoull(arguments[0]))) return 1;
    std::cout << '\n' << std::flush;
  }
  return 0;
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
