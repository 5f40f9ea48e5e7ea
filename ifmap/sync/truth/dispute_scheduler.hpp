#pragma once

#include "ifmap/sync/schedule/roster.hpp"
#include "ifmap/sync/truth/question_queue.hpp"

namespace ifmap_v1::sync {

/// Puts the sessions' disputes to the source of truth, and hands them the answers. What would be believed
/// without an answer is asked about at once: live deletes, and the values of a new snapshot. The rest waits
/// for its turn.
class DisputeScheduler {
 public:
  DisputeScheduler(const Policy& policy, Roster& roster, Actions& actions, Random::result_type seed)
      : policy_{&policy}, roster_{&roster}, actions_{&actions}, queue_{policy, actions, seed} {}

  void ask_when_due(TimePoint now);
  void on_reply(Result<Reply> reply, TimePoint now);
  [[nodiscard]] bool has_something_to_ask() const;
  [[nodiscard]] QuestionQueue& queue() { return queue_; }
  [[nodiscard]] const QuestionQueue& queue() const { return queue_; }

 private:
  void ask_which_exist(Session& session, TimePoint now);
  void ask_which_are_current(Session& session, TimePoint now);
  /// `heard_until` is as in Disputes::on_currency().
  void hand_over(const Result<Reply>& reply, Session& session, TimePoint heard_until, TimePoint now);
  void on_existence(Session& session, std::vector<Existence> words, TimePoint heard_until, TimePoint now);

  const Policy* policy_;
  Roster* roster_;
  Actions* actions_;
  QuestionQueue queue_;
  bool was_last_about_deletes_ = false;
};

}  // namespace ifmap_v1::sync
