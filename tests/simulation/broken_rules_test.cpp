// A simulator that finds nothing proves nothing, unless it does find a client that breaks the rules. Each of
// these stands between the world and the shipped code, and defeats one rule.

#include <iostream>

#include <gtest/gtest.h>

#include "tests/simulation/referee.hpp"
#include "tests/simulation/schedule.hpp"

namespace ifmap_v1::sim {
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
      const Marker newer{{}, status().marker.value_or(Marker{}).generation.value_or(0) + 1};
      on_entry(audit_->first,
               {.kind = EntryKind::updated, .item = protocol::marker_item(newer, config_root())});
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
    on_listing(only_this, now);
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
  HasNoHold(const sync::Policy& policy, std::uint64_t seed) : Subject{without_holds(policy), seed} {}

 private:
  static sync::Policy without_holds(sync::Policy policy) {
    policy.max_delete_percent = 100;
    return policy;
  }
};

class TakesDoubtForGone final : public Subject {
 public:
  using Subject::Subject;

  void on_truth_reply(const sync::Ask& action, Result<sync::Reply> reply, TimePoint now) override {
    if (auto* answer = reply ? std::get_if<SourceOfTruth::Answer>(&reply.value()) : nullptr)
      std::ranges::replace(answer->items, Existence::unknown, Existence::gone);
    Subject::on_truth_reply(action, std::move(reply), now);
  }
};

class TakesAFailedCensusForAClearOne final : public Subject {
 public:
  using Subject::Subject;

  void on_truth_reply(const sync::Ask& action, Result<sync::Reply> reply, TimePoint now) override {
    if (!reply && std::holds_alternative<sync::WhatIsLacking>(action.question))
      reply = sync::Reply{std::vector<db::Item>{}};
    if (!reply && std::holds_alternative<sync::Compare>(action.question))
      reply = sync::Reply{SourceOfTruth::Comparison{}};
    Subject::on_truth_reply(action, std::move(reply), now);
  }
};

class NeverHearsOfValues final : public Subject {
 public:
  using Subject::Subject;

  void on_truth_reply(const sync::Ask& action, Result<sync::Reply> reply, TimePoint now) override {
    if (auto* answer = reply ? std::get_if<std::vector<Currency>>(&reply.value()) : nullptr)
      std::ranges::fill(*answer, Currency::not_compared);
    Subject::on_truth_reply(action, std::move(reply), now);
  }
};

class NeverSweeps final : public Subject {
 public:
  using Subject::Subject;

  void on_truth_reply(const sync::Ask& action, Result<sync::Reply> reply, TimePoint now) override {
    const auto* question = std::get_if<sync::Compare>(&action.question);
    if (question != nullptr && !question->graph) reply = sync::Reply{SourceOfTruth::Comparison{}};
    Subject::on_truth_reply(action, std::move(reply), now);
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

  db::Difference commit(const sync::Commit& action, TimePoint now) override {
    db::Difference difference = Subject::commit(action, now);
    difference.changed = 0;
    return difference;
  }
};

class NeverWakesUp final : public Subject {
 public:
  using Subject::Subject;
  void on_failure(SessionId id, const Error& /*error*/, TimePoint /*now*/) override { dead_.insert(id); }

  std::vector<sync::Action> advance(TimePoint now) override {
    std::vector<sync::Action> actions = Subject::advance(now);
    std::erase_if(actions, [this](const sync::Action& action) {
      const auto* probe = std::get_if<sync::Probe>(&action);
      return probe != nullptr && dead_.contains(probe->id);
    });
    return actions;
  }

 private:
  std::set<SessionId> dead_;
};

/// Hears of another database's marker after each reply, and so forgets what has changed since its own.
class ForgetsChangesSinceTheMarker final : public Subject {
 public:
  using Subject::Subject;

  void on_entry(SessionId id, const Entry& entry) override {
    Subject::on_entry(id, entry);
    if (protocol::is_marker(entry.item.metadata)) markers_.insert_or_assign(id, entry);
    if (entry.kind == EntryKind::found || !entry.item.peer || status().state != State::synced) return;
    if (!markers_.contains(id) || markers_.at(id).kind != EntryKind::updated) return;
    Subject::on_entry(id,
                      {.kind = EntryKind::updated, .item = protocol::marker_item({"other"}, config_root())});
    Subject::on_entry(id, markers_.at(id));
  }

 private:
  std::map<SessionId, Entry> markers_;
};

/// Answers its own probes.
class TakesAHungServerForASilentOne final : public Subject {
 public:
  using Subject::Subject;

  std::vector<sync::Action> advance(TimePoint now) override {
    std::vector<sync::Action> actions = Subject::advance(now);
    for (std::size_t index = 0; index < actions.size(); ++index) {
      const auto* probe = std::get_if<sync::Probe>(&actions[index]);
      if (probe == nullptr) continue;
      on_answer(probe->id, {now}, now);
      if (std::holds_alternative<sync::Commit>(actions.back())) continue;
      std::ranges::move(Subject::advance(now), std::back_inserter(actions));
    }
    return actions;
  }
};

/// Makes up the probes that it has slept through.
class CountsTheTimeOfAPause final : public Subject {
 public:
  using Subject::Subject;

  void on_answer(SessionId id, const sync::ProbeAnswer& /*answer*/, TimePoint now) override {
    TimePoint& last = answered_at_.try_emplace(id, now).first->second;
    while (last < now) {
      last = std::min(last + 4s, now);
      Subject::on_answer(id, {last}, last);
    }
    Subject::on_answer(id, {now}, now);
  }

 private:
  std::map<SessionId, TimePoint> answered_at_;
};

class OverlooksATrickle final : public Subject {
 public:
  using Subject::Subject;
  void on_open_reply(SessionId /*id*/, std::optional<TimePoint> /*since*/) override {}
};

class OffersNoRelease final : public Subject {
 public:
  using Subject::Subject;

  std::vector<sync::Action> advance(TimePoint now) override {
    std::vector<sync::Action> actions = Subject::advance(now);
    status_ = Subject::status();
    for (SessionStatus& session : status_.sessions) {
      session.releasable = false;
      std::erase(session.remedies, Remedy::release);
    }
    return actions;
  }
  [[nodiscard]] const Status& status() const override { return status_; }

 private:
  Status status_;
};

class HasNoHistory final : public Subject {
 public:
  using Subject::Subject;

  db::Difference commit(const sync::Commit& action, TimePoint now) override {
    const db::Difference difference = Subject::commit(action, now);
    sync::Provenance without = core().baseline().provenance(now);
    without.past.clear();
    core().resume(without, false, now, now);
    return difference;
  }
};

class IgnoresTheDigest final : public Subject {
 public:
  using Subject::Subject;

  void on_entry(SessionId id, const Entry& entry) override {
    if (!protocol::is_marker(entry.item.metadata)) return Subject::on_entry(id, entry);
    const Marker marker = protocol::read_marker(entry.item.metadata).value();
    Entry without = entry;
    without.item = protocol::marker_item({marker.database, marker.generation}, config_root());
    Subject::on_entry(id, without);
  }
};

enum class Markers : std::uint8_t { kept, taken_out, replaced_by_an_api };

/// Whether some schedule shows a violation that starts like this. The search begins at a seed that is known
/// to show it. A change to the client or the schedules can move that, and the new one is then printed.
bool is_caught(const MakeSubject& subject, std::uint64_t known_seed, std::string_view violation,
               Markers markers = Markers::kept, const std::vector<std::string>& settings = {}) {
  for (std::uint64_t seed = known_seed; seed < known_seed + 3000; ++seed) {
    const Schedule schedule = make_schedule(seed);
    try {
      const bool has_markers = markers == Markers::kept;
      std::vector<std::string> lines = has_markers ? schedule.lines : schedule.without_markers();
      if (markers == Markers::replaced_by_an_api) lines = make_schedule_with_an_api(seed);
      lines.insert(lines.begin(), settings.begin(), settings.end());
      Referee{{.forbid_false_deletes = has_markers && !schedule.has_early_marker}, subject}.play(lines);
    } catch (const Violation& found) {
      if (!std::string_view{found.what()}.starts_with(violation)) continue;
      if (seed != known_seed) std::cout << "Begin this search at seed " << seed << ".\n";
      return true;
    }
  }
  return false;
}

TEST(Simulator, CatchesAnAuditOnATimer) { EXPECT_TRUE(is_caught(make<AuditsOnATimer>, 73, "G2")); }
TEST(Simulator, CatchesARetryOfTheSameServer) { EXPECT_TRUE(is_caught(make<RetriesTheSameServer>, 2, "G3")); }
TEST(Simulator, CatchesTheLackOfAGenerationFloor) {
  EXPECT_TRUE(is_caught(make<HasNoGenerationFloor>, 26, "G4"));
}
TEST(Simulator, CatchesTheLackOfAHold) { EXPECT_TRUE(is_caught(make<HasNoHold>, 2, "Hold")); }
TEST(Simulator, CatchesHalfAReply) { EXPECT_TRUE(is_caught(make<KeepsHalfAReply>, 2, "G1")); }
TEST(Simulator, CatchesAWrongDifference) { EXPECT_TRUE(is_caught(make<MisreportsACommit>, 1, "G5")); }
TEST(Simulator, CatchesAClientThatNeverRecovers) { EXPECT_TRUE(is_caught(make<NeverWakesUp>, 6, "G6")); }
TEST(Simulator, CatchesTheLossOfABatchBeforeItsMarker) {
  EXPECT_TRUE(is_caught(make<ForgetsChangesSinceTheMarker>, 40, "G2: it deleted a valid item"));
}
TEST(Simulator, CatchesAWaitThatEndsWhileTheServerHangs) {
  EXPECT_TRUE(is_caught(make<TakesAHungServerForASilentOne>, 67, "G2: a wait ended", Markers::taken_out));
}
TEST(Simulator, CatchesAWaitThatWasSleptThrough) {
  EXPECT_TRUE(is_caught(make<CountsTheTimeOfAPause>, 4, "G2: a wait ended", Markers::taken_out));
}
TEST(Simulator, CatchesATrickleTakenForSynced) {
  EXPECT_TRUE(is_caught(make<OverlooksATrickle>, 12, "G6: it is synced to a server that trickles"));
}
TEST(Simulator, CatchesAWaitWithNoWayOut) {
  EXPECT_TRUE(is_caught(make<OffersNoRelease>, 2, "G6: a wait has no way out"));
}

TEST(Simulator, CatchesARollbackWithoutGenerations) {
  EXPECT_TRUE(
      is_caught(make<HasNoHistory>, 10, "G4: it went back to an older value, which", Markers::taken_out));
}
TEST(Simulator, CatchesAResurrectionWithoutGenerations) {
  EXPECT_TRUE(
      is_caught(make<HasNoHistory>, 37, "G4: it brought a deleted item back, which", Markers::taken_out));
}

TEST(Simulator, CatchesADeleteOfWhatIsInDoubt) {
  EXPECT_TRUE(is_caught(make<TakesDoubtForGone>, 247, "G2: it deleted what the source of truth has",
                        Markers::replaced_by_an_api));
}
TEST(Simulator, CatchesAPartialGraphAtAStart) {
  EXPECT_TRUE(is_caught(make<TakesAFailedCensusForAClearOne>, 153, "Truth: it was ready with part",
                        Markers::replaced_by_an_api));
}
TEST(Simulator, CatchesAnOutdatedValueThatIsTaken) {
  EXPECT_TRUE(
      is_caught(make<NeverHearsOfValues>, 1, "G4: it took from a snapshot", Markers::replaced_by_an_api));
}
TEST(Simulator, CatchesAStaleServerThatGoesUnnoticed) {
  EXPECT_TRUE(is_caught(make<NeverSweeps>, 1, "Truth: it has not noticed", Markers::replaced_by_an_api));
}

TEST(Simulator, CatchesAClientThatIgnoresTheDigest) {
  for (const std::uint64_t seed : {1U, 2U}) {
    Referee referee{{.require_whole_generations = true}, make<IgnoresTheDigest>};
    try {
      referee.play(make_schedule_with_digests(seed));
      ADD_FAILURE() << seed;
    } catch (const Violation& found) {
      EXPECT_TRUE(std::string_view{found.what()}.starts_with("Digest")) << found.what();
    }
  }
}

TEST(Simulator, ASeedAlwaysGivesTheSameScriptAndTheSameOutcome) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const std::vector<std::string> lines = make_schedule(seed).without_markers();
    EXPECT_EQ(lines, make_schedule(seed).without_markers());
    EXPECT_EQ(Referee({}, shipped_client).play(lines), Referee({}, shipped_client).play(lines));
  }
}

}  // namespace
}  // namespace ifmap_v1::sim
