#include <filesystem>
#include <fstream>
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/simulation/script.hpp"
#include "tests/support/paths.hpp"

namespace ifmap_v1::sim {
namespace {

/// Writes down what the client does, in the words of the scripts.
class Transcript final : public Observer {
 public:
  std::string take() {
    failed_attempts_.clear();
    const std::vector<std::string> events = std::exchange(events_, {});
    if (events.size() <= most_in_order) return fmt::format("{}", fmt::join(events, ", "));

    std::vector<std::string> tally;
    for (std::set<std::string> counted; const std::string& event : events) {
      const auto count = std::ranges::count(events, event);
      if (counted.insert(event).second)
        tally.push_back(count == 1 ? event : fmt::format("{} x{}", event, count));
    }
    return fmt::format("{}", fmt::join(tally, ", "));
  }

  void on_attempt(const std::string& server, bool is_subscription) override {
    if (!is_subscription) note_once("ask " + server);
  }

  void on_exit(bool /*leaves_a_cache*/) override {
    connected_.clear();
    states_.clear();
  }

  void on_subscribed(const std::string& server) override {
    connected_.insert(server);
    note("connect " + server);
  }

  void on_end(const std::string& server, bool failed) override {
    states_.erase(server);
    if (connected_.erase(server) > 0) return note((failed ? "lose " : "close ") + server);
    if (failed) note_once("try " + server);
  }

  void on_commit(const std::string& /*server*/, db::Difference difference) override {
    const auto part = [](const char* sign, std::size_t count) {
      return count == 0 ? "" : sign + std::to_string(count);
    };
    note("commit" + part(" +", difference.added) + part(" ~", difference.changed) +
         part(" -", difference.deleted) + (difference.empty() ? " nothing" : ""));
  }

  void on_release(const std::string& /*server*/, bool accepted) override {
    if (!accepted) note("refused");
  }

  /// The sweeps go on all the time, and are left out.
  void on_question(const sync::Ask& action) override {
    if (const auto* deletes = std::get_if<sync::WhichExist>(&action.question)) {
      note("check " + std::to_string(deletes->items->size()));
    } else if (const auto* values = std::get_if<sync::WhichAreCurrent>(&action.question)) {
      note((action.is_in_the_background ? "recheck " : "verify ") + std::to_string(values->items->size()));
    } else if (const auto* all = std::get_if<sync::Compare>(&action.question)) {
      if (all->graph) note("compare");
    } else {
      note("census");
    }
  }

  void on_step(const Status& status) override {
    if (status.standby) states_.erase(status.standby->server);
    for (const SessionStatus& session : status.sessions) {
      if (session.state < State::waiting ||
          std::exchange(states_[session.server], session.state) == session.state)
        continue;
      note(std::string{to_string(session.state)} + " " + session.server);
    }
  }

 private:
  /// More events than this are counted, and not listed.
  static constexpr std::size_t most_in_order = 14;

  void note(const std::string& event) { events_.push_back(event); }

  /// How often these repeat within a line depends on the jitter.
  void note_once(const std::string& event) {
    if (failed_attempts_.insert(event).second) note(event);
  }

  std::vector<std::string> events_;
  std::set<std::string> connected_;
  std::set<std::string> failed_attempts_;
  std::map<std::string, State> states_;
};

struct Scenario {
  std::string name;
  std::filesystem::path file;
  std::vector<std::pair<int, std::string>> lines = {};

  friend std::ostream& operator<<(std::ostream& out, const Scenario& scenario) {
    return out << scenario.name;
  }
};

std::vector<Scenario> read_scenarios() {
  std::vector<Scenario> scenarios;
  for (const std::filesystem::path& path :
       std::filesystem::directory_iterator{test::source_directory() / "tests/scenarios"}) {
    if (path.extension() != ".txt") continue;
    std::ifstream file{path};
    int number = 1;
    for (std::string line; std::getline(file, line); ++number) {
      if (line.starts_with("== ")) {
        std::ranges::replace_if(
            line, [](unsigned char character) { return std::isalnum(character) == 0; }, '_');
        scenarios.push_back({line.substr(3), path});
      } else if (!line.empty() && !line.starts_with('#')) {
        scenarios.at(scenarios.size() - 1).lines.emplace_back(number, line);
      }
    }
  }
  return scenarios;
}

class Scenarios : public testing::TestWithParam<Scenario> {};

TEST_P(Scenarios, Play) {
  Transcript transcript;
  World world{transcript};
  Script script{world};
  for (const auto& [number, line] : GetParam().lines) {
    SCOPED_TRACE(GetParam().file.string() + ":" + std::to_string(number) + ": " + line);
    const std::size_t arrow = line.find("-> ");
    const std::string expected = arrow == std::string::npos ? "" : line.substr(arrow + 3);
    ASSERT_NO_THROW(script.run(line.substr(0, arrow)));
    world.run_for(std::chrono::milliseconds{100});
    const std::string happened = transcript.take();
    ASSERT_TRUE(happened == expected) << "what happened: " << happened;
  }
}

INSTANTIATE_TEST_SUITE_P(All, Scenarios, testing::ValuesIn(read_scenarios()),
                         testing::PrintToStringParamName{});

}  // namespace
}  // namespace ifmap_v1::sim
