#include "ifmap/sync/truth/truth_scheduler.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {

TruthScheduler::TruthScheduler(const db::Graph& graph, const Policy& policy, const Baseline& baseline,
                               Roster& roster, Actions& actions, Random::result_type seed)
    : actions_{&actions},
      disputes_{policy, roster, actions, seed},
      audits_{graph, policy, baseline, roster, actions, seed} {}

void TruthScheduler::ask_when_due(TimePoint now) {
  disputes_.ask_when_due(now);
  audits_.ask_when_due(now);
}

void TruthScheduler::on_reply(SessionId id, Result<Reply> reply, TimePoint now) {
  if (disputes_.queue().awaits(id)) {
    disputes_.on_reply(std::move(reply), now);
  } else if (audits_.queue().awaits(id)) {
    audits_.on_reply(std::move(reply), now);
  }
  note_problem();
}

void TruthScheduler::on_probe(const Result<>& outcome) {
  if (outcome && !probe_problem_.empty()) {
    disputes_.queue().on_recovery();
    audits_.queue().on_recovery();
  }
  probe_problem_ = outcome ? "" : no_answer(outcome.error());
  if (!outcome) ++failed_probes_;
  // The problem of a question stands for as long as there is something to ask.
  if (!disputes_.has_something_to_ask()) disputes_.queue().forget_problem();
  note_problem();
}

void TruthScheduler::abandon_questions() {
  disputes_.queue().abandon();
  audits_.queue().abandon();
}

void TruthScheduler::note_problem() {
  std::string problem = probe_problem_;
  if (problem.empty()) problem = disputes_.queue().problem();
  if (problem.empty()) problem = audits_.queue().problem();
  if (std::exchange(problem_, problem) != problem && !problem.empty()) actions_->warn(problem);
}

TruthStatus TruthScheduler::status() const {
  TruthStatus status{.problem = problem_, .failures = failed_probes_, .last_compared = sweep().compared_at()};
  for (const QuestionQueue* queue : {&audits_.queue(), &disputes_.queue()}) {
    status.questions += queue->questions();
    status.failures += queue->problems();
    if (status.question.empty()) status.last_asked = std::max(status.last_asked, queue->last_asked());
    if (const std::optional<QuestionQueue::Open>& open = queue->open()) {
      status.question = open->text;
      status.last_asked = open->asked_at;
    }
  }
  return status;
}

}  // namespace ifmap_v1::sync
