#include "ifmap/sync/marker_survey.hpp"

#include <algorithm>

#include "ifmap/sync/generation_lead.hpp"

namespace ifmap_v1::sync {

void MarkerSurvey::ask_when_due(const Sessions& sessions, Duration interval, TimePoint now, Agenda& agenda) {
  for (const std::string& server : servers_->choice().urls()) {
    if (asking_.contains(server) || session_with(sessions, server) != nullptr) continue;
    TimePoint due = servers_->embedded().may_be_asked_at(server);
    if (const auto last = findings_.find(server); last != findings_.end())
      due = std::max(due, last->second.at + interval);
    if (now < due) {
      agenda.wake_at(due);
      continue;
    }
    const SessionId id = agenda.new_id();
    asking_[server] = id;
    agenda.add(ReadMarker{id, server, servers_->last_look(server)});
  }
}

std::optional<std::string> MarkerSurvey::on_answer(SessionId id, std::optional<Marker> marker,
                                                   TimePoint now) {
  const auto asked = std::ranges::find_if(asking_, [id](const auto& entry) { return entry.second == id; });
  if (asked == asking_.end()) return std::nullopt;
  findings_[asked->first] = {asked->first, std::move(marker), now};
  return std::move(asking_.extract(asked).key());
}

void MarkerSurvey::forget(const std::string& server, Agenda& agenda) {
  findings_.erase(server);
  if (const auto question = asking_.extract(server)) agenda.add(Close{question.mapped()});
}

void MarkerSurvey::forget_dropped_servers() {
  std::erase_if(findings_, [this](const auto& entry) { return !servers_->choice().remembers(entry.first); });
}

template <class Test>
const MarkerSurvey::Finding* MarkerSurvey::first_with_a_marker(Test passes) const {
  for (const auto& [server, finding] : findings_) {
    if (finding.marker && passes(*finding.marker) && servers_->choice().lists(server)) return &finding;
  }
  return nullptr;
}

const MarkerSurvey::Finding* MarkerSurvey::one_ahead_of(const Marker& ours) const {
  return first_with_a_marker([&](const Marker& theirs) { return is_ahead(theirs, ours); });
}

const MarkerSurvey::Finding* MarkerSurvey::one_acceptable_to(const Gate& gate) const {
  return first_with_a_marker([&](const Marker& theirs) { return gate.may_accept(theirs); });
}

}  // namespace ifmap_v1::sync
