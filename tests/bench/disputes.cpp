#include "tests/bench/disputes.hpp"

#include <ctime>

#include "ifmap/mock/generator.hpp"
#include "ifmap/names.hpp"
#include "ifmap/sync/synchronizer.hpp"
#include "tests/bench/measuring.hpp"

namespace ifmap_v1::bench {
namespace {

using namespace std::chrono_literals;

/// Plays the driver, two servers and the source of truth, in virtual time.
class Cluster {
 public:
  explicit Cluster(Existence word) : word_{word} {
    for (db::Item& item : mock::generate(200'000)) snapshot_.push_back({.item = std::move(item)});
    synchronizer_.on_listing({{{"a"}, {"b"}}}, now_);
    pass(60s);
  }

  void restart_without(std::size_t items) {
    snapshot_.resize(snapshot_.size() - items);
    synchronizer_.on_all_failed({Cause::unreachable, "restarted"}, now_);
    pass(120s);
    const Status& status = synchronizer_.status();
    require(synchronizer_.roster().sessions().size() == 2 && status.disputes.at(0).items == items);
  }

  void edit(std::size_t number) {
    const std::array entries{
        Entry{EntryKind::updated, {config_root(), {}, contrail_metadata("edited", std::to_string(number))}}};
    for (const sync::Session& session : synchronizer_.roster().sessions()) {
      synchronizer_.on_entries(session.id(), entries);
      synchronizer_.on_reply_end(session.id(), false, now_);
      pass(5ms);
    }
    require(synchronizer_.status().counters.committed.changed == number);
  }

 private:
  void pass(Duration time) {
    for (const TimePoint end = now_ + time; now_ < end; now_ += std::min<Duration>(time, 100ms)) {
      for (auto actions = synchronizer_.advance(now_); !actions.empty();
           actions = synchronizer_.advance(now_))
        std::ranges::for_each(actions, [this](const sync::Action& action) { carry_out(action); });
    }
  }

  void carry_out(const sync::Action& action) {
    if (const auto* subscribe = std::get_if<sync::Subscribe>(&action)) {
      synchronizer_.on_subscribed(subscribe->id, false, now_);
      for (const Entry& entry : snapshot_) synchronizer_.on_entries(subscribe->id, {&entry, 1});
      synchronizer_.on_reply_end(subscribe->id, true, now_);
    } else if (const auto* commit = std::get_if<sync::Commit>(&action)) {
      synchronizer_.on_committed(commit->stage->commit(), now_);
    } else if (const auto* probe = std::get_if<sync::Probe>(&action)) {
      synchronizer_.on_answer(probe->id, {now_}, now_);
    } else if (const auto* ask = std::get_if<sync::Ask>(&action)) {
      synchronizer_.on_truth_reply(ask->id, reply_to(ask->question), now_);
    }
  }

  [[nodiscard]] sync::Reply reply_to(const sync::Question& question) const {
    if (const auto* deletes = std::get_if<sync::WhichExist>(&question))
      return SourceOfTruth::Answer{std::vector(deletes->items->size(), word_)};
    if (const auto* values = std::get_if<sync::WhichAreCurrent>(&question))
      return std::vector(values->items->size(), Currency::current);
    if (std::holds_alternative<sync::Compare>(question)) return SourceOfTruth::Comparison{};
    return std::vector<db::Item>{};
  }

  static sync::Policy policy() {
    sync::Policy policy{{.standby = true}};
    policy.asks_the_truth = true;
    return policy;
  }

  Existence word_;
  std::vector<Entry> snapshot_;
  TimePoint now_{1h};
  db::Graph graph_;
  sync::Synchronizer synchronizer_{graph_, policy(), 1};
};

}  // namespace

double commit_beside_disputes(std::size_t disputes, Existence word) {
  constexpr std::size_t edits = 10'000;
  Cluster cluster{word};
  cluster.restart_without(disputes);
  const std::clock_t start = std::clock();
  for (std::size_t number = 0; number < edits; ++number) cluster.edit(number);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / edits;
}

}  // namespace ifmap_v1::bench
