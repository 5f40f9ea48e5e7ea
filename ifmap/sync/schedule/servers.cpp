#include "ifmap/sync/schedule/servers.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {
namespace {

/// A sync that ends sooner than this is a flap, and does not reset the backoff.
constexpr std::chrono::seconds lasting_sync{30};

}  // namespace

ServerRecord& Servers::operator[](const std::string& server) {
  return records_.try_emplace(server, ServerRecord{SetupLimit{policy_->setup_timeout}}).first->second;
}

void Servers::on_listing(discovery::Listing listing) {
  choice_.update(std::move(listing));
  std::erase_if(records_, [this](const auto& entry) { return !choice_.remembers(entry.first); });
  for (auto& [server, record] : records_) {
    if (!choice_.lists(server)) record.failure.reset();
  }
  for (const std::string& server : choice_.urls()) (*this)[server];
}

void Servers::note_kind(const std::string& server, bool is_embedded, TimePoint now) {
  std::optional<ServerRecord::Embedded>& embedded = (*this)[server].embedded;
  if (!is_embedded) return embedded.reset();
  if (!embedded)
    embedded = {{policy_->retry_delay, std::max<Duration>(policy_->retry_delay, std::chrono::minutes{5})}};
  embedded->seen_at = now;
}

void Servers::on_reply_end(const Session& session, bool had_snapshot, TimePoint now) {
  ServerRecord& record = (*this)[session.server()];
  if (had_snapshot) record.setup_limit.on_set_up(now - session.opened_at());
  record.last_look = session.marker_watch().look();
  record.failure.reset();
  if (session.digest().is_met()) record.resubscriptions = {};
}

void Servers::on_lost(const Session& session, const Error& error, TimePoint now) {
  ServerRecord& record = (*this)[session.server()];
  const bool has_lasted = session.is_synced() && now - session.last_report().since >= lasting_sync;
  if (has_lasted) choice_.reset_delays();
  // One that cannot be reached is most likely being restarted, which ends its leaks.
  if (record.embedded && (has_lasted || error.cause == Cause::unreachable)) record.embedded->delays.reset();
  if (session.state() == State::connecting) {
    choice_.failed(session.server(), now);
  } else {
    on_given_up(session.server(), now);
  }
  record.failure = error;
  forget_findings();
}

void Servers::on_given_up(const std::string& server, TimePoint now) {
  if (auto& embedded = (*this)[server].embedded)
    embedded->may_be_subscribed_at = now + embedded->delays.next(random_);
  choice_.failed(server, now);
}

void Servers::on_resubscribed(const std::string& server, TimePoint now) {
  ServerRecord::Resubscriptions& earlier = (*this)[server].resubscriptions;
  earlier.not_before = now + earlier.delays.next(random_);
}

void Servers::on_look_ended(SessionId id, const std::optional<MarkerReading>& reading, TimePoint now) {
  for (auto& [server, record] : records_) {
    if (record.open_look != id) continue;
    record.open_look.reset();
    record.finding = {reading ? reading->marker : std::nullopt, now};
    if (reading) note_kind(server, reading->is_embedded, now);
  }
}

void Servers::forget_findings() {
  for (auto& [server, record] : records_) record.finding.reset();
}

void Servers::forget_open_looks() {
  for (auto& [server, record] : records_) record.open_look.reset();
}

}  // namespace ifmap_v1::sync
