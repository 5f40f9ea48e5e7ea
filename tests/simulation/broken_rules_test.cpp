// A simulator that finds nothing proves nothing, unless it does find a client that breaks the rules. Each of
// these stands between the world and the shipped code, and defeats one rule.

#include <gtest/gtest.h>

#include "tests/simulation/referee.hpp"
#include "tests/simulation/schedule.hpp"

namespace ifmap::sim {
namespace {

using namespace std::chrono_literals;
using sync::SessionId;

/// Takes a session for complete 300 s after its snapshot.
class AuditsOnATimer final : public Subject {
 public:
  using Subject::Subject;

  void on_reply_end(SessionId id, bool had_snapshot, TimePoint now) override {
    if (had_snapshot) audit_ = {id, now + 300s};
    Subject::on_reply_end(id, had_snapshot, now);
  }

  std::vector<sync::Action> advance(TimePoint now) override {
    if (audit_ && now >= audit_->second && status().state == State::waiting) {
      on_entry(audit_->first, {.kind = EntryKind::updated, .item = protocol::marker_item({}, config_root())});
      Subject::on_reply_end(audit_->first, false, now);
    }
    if (audit_ && now >= audit_->second) audit_.reset();
    return Subject::advance(now);
  }

  [[nodiscard]] Deadline deadline() const override {
    return earliest(Subject::deadline(), audit_ ? Deadline{audit_->second} : std::nullopt);
  }

 private:
  std::optional<std::pair<SessionId, TimePoint>> audit_;
};

class RetriesTheSameServer final : public Subject {
 public:
  using Subject::Subject;

  void on_failure(SessionId id, const Error& error, TimePoint now) override {
    const discovery::Listing only_this{{{status().server}}};
    Subject::on_failure(id, error, now);
    on_listing(only_this);
  }
};

class HasNoGenerationFloor final : public Subject {
 public:
  using Subject::Subject;

  void on_entry(SessionId id, const Entry& entry) override {
    Entry without = entry;
    without.item.metadata.value.attributes.clear();
    Subject::on_entry(id, without);
  }
};

class HasNoHold final : public Subject {
 public:
  HasNoHold(ClientOptions options, std::uint64_t seed) : Subject{without_holds(std::move(options)), seed} {}

 private:
  static ClientOptions without_holds(ClientOptions options) {
    options.max_delete_percent = 100;
    return options;
  }
};

class KeepsHalfAReply final : public Subject {
 public:
  using Subject::Subject;

  void on_failure(SessionId id, const Error& error, TimePoint now) override {
    if (error.message.ends_with("middle of a reply")) return on_reply_end(id, true, now);
    Subject::on_failure(id, error, now);
  }
};

class MisreportsACommit final : public Subject {
 public:
  using Subject::Subject;

  std::vector<sync::Action> advance(TimePoint now) override {
    std::vector<sync::Action> actions = Subject::advance(now);
    for (sync::Action& action : actions) {
      if (auto* commit = std::get_if<sync::Committed>(&action)) commit->difference.changed = 0;
    }
    return actions;
  }
};

class NeverWakesUp final : public Subject {
 public:
  using Subject::Subject;
  void on_failure(SessionId /*id*/, const Error& /*error*/, TimePoint /*now*/) override {}
};

/// Whether some schedule shows a violation that starts like this.
bool is_caught(const MakeSubject& subject, std::string_view violation) {
  for (std::uint64_t seed = 1; seed <= 1000; ++seed) {
    const Schedule schedule = make_schedule(seed);
    try {
      Referee{{}, subject}.play(schedule.lines);
    } catch (const Violation& found) {
      if (std::string_view{found.what()}.starts_with(violation)) return true;
    }
  }
  return false;
}

TEST(Simulator, CatchesAnAuditOnATimer) { EXPECT_TRUE(is_caught(make<AuditsOnATimer>, "G2")); }
TEST(Simulator, CatchesARetryOfTheSameServer) { EXPECT_TRUE(is_caught(make<RetriesTheSameServer>, "G3")); }
TEST(Simulator, CatchesTheLackOfAGenerationFloor) {
  EXPECT_TRUE(is_caught(make<HasNoGenerationFloor>, "G4"));
}
TEST(Simulator, CatchesTheLackOfAHold) { EXPECT_TRUE(is_caught(make<HasNoHold>, "Hold")); }
TEST(Simulator, CatchesHalfAReply) { EXPECT_TRUE(is_caught(make<KeepsHalfAReply>, "G1")); }
TEST(Simulator, CatchesAWrongDifference) { EXPECT_TRUE(is_caught(make<MisreportsACommit>, "G5")); }
TEST(Simulator, CatchesAClientThatNeverRecovers) { EXPECT_TRUE(is_caught(make<NeverWakesUp>, "G6")); }

TEST(Simulator, ASeedAlwaysGivesTheSameScriptAndTheSameOutcome) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const std::vector<std::string> lines = make_schedule(seed).without_markers();
    EXPECT_EQ(lines, make_schedule(seed).without_markers());
    EXPECT_EQ(Referee({}, shipped_client).play(lines), Referee({}, shipped_client).play(lines));
  }
}

}  // namespace
}  // namespace ifmap::sim
