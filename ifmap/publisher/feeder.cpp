#include "ifmap/publisher/feeder.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/over_limit.hpp"

namespace ifmap_v1::publisher {
namespace {

using Standing = protocol::MarkerWatch::Standing;
using Step = PublishedServer::State;

/// If these do not help, it may be our copy that is wrong, so the server is read back.
constexpr int most_repairs = 3;

}  // namespace

Feeder::Feeder(const PublisherOptions& options, std::string server, Random::result_type seed, Caution caution)
    : root_{options.root},
      database_{options.database},
      request_size_{options.max_request_size},
      most_memory_{options.limits.max_stage_memory},
      caution_{caution},
      may_write_{!caution.waits_to_write},
      setup_limit_{checked_time(options.probe_timeout, "probe timeout")},
      pace_{checked_time(options.probe_interval, "probe interval"), seed},
      status_{std::move(server)} {}

// Events

void Feeder::on_subscribed(std::string publisher_id) {
  session_.value().copy = std::make_unique<ServerCopy>(latest_.value(), root_, std::move(publisher_id));
  status_.state = Step::reading;
}

void Feeder::on_entries(std::span<const Entry> entries) {
  Session& session = session_.value();
  session.is_reading = true;
  if (session.copy->memory() > most_memory_) return;
  for (const Entry& entry : entries) {
    const bool is_ours = session.copy->apply(entry);
    session.is_reading_an_echo = session.is_reading_an_echo || is_ours;
    if (is_ours && entry.kind == EntryKind::updated && protocol::is_marker(entry.item.metadata))
      session.awaits_its_marker = false;
  }
}

void Feeder::on_reply_end(bool had_snapshot, TimePoint now) {
  Session& session = session_.value();
  const bool had_entries = std::exchange(session.is_reading, false);
  if (session.copy->memory() > most_memory_) {
    return give_up(
        {Cause::bad_reply, protocol::over_limit("what it has sent is", "max-stage-memory", most_memory_)},
        now);
  }
  if (!session.has_snapshot && !had_snapshot) {
    if (had_entries) give_up({Cause::bad_reply, "bad reply: changes came without a snapshot"}, now);
    return;
  }
  if (!std::exchange(session.has_snapshot, true)) on_read_back(session, now);
  if (std::exchange(session.is_reading_an_echo, false) && session.echo_wait) session.echo_wait->on_echo(now);

  const protocol::MarkerWatch& marker = session.copy->marker();
  const bool is_of_our_database = marker.last().database == database_;
  if (is_of_our_database) floor_.on_marker(marker.last());
  if (status_.state != Step::ahead)
    status_.generation = is_of_our_database && marker.marker() ? marker.last().generation : std::nullopt;
  report_others(session.copy->others());
}

void Feeder::on_read_back(Session& session, TimePoint now) {
  setup_limit_.on_set_up(now - session.opened_at);
  session.began_with_our_items = session.is_reading_an_echo;
  const ServerCopy& copy = *session.copy;
  const std::uint64_t generation = copy.goal().generation;
  const std::optional<Marker> marker = copy.marker().marker();
  if (marker == Marker{database_, generation} && copy.mirror().agrees()) floor_.claim(generation);
  if (marker && marker->database != database_ && !caution_.heeds_objections) {
    log(LogLevel::warning, fmt::format("it goes from the database '{}' to '{}'", printable(marker->database),
                                       printable(database_)));
  }
}

void Feeder::on_acknowledged(TimePoint now) {
  Session& session = session_.value();
  const Publish done = std::exchange(session.unacknowledged, std::nullopt).value();
  session.echo_wait.emplace(now);
  ++status_.requests;
  if (protocol::is_marker(done.items.front().metadata)) return;
  (done.kind == Publish::Kind::updates ? status_.updates : status_.deletes) += done.items.size();
}

void Feeder::on_answer(const sync::ProbeAnswer& answer, TimePoint now) {
  if (session_.value().echo_wait) session_->echo_wait->on_answer(answer, now);
}

void Feeder::on_failure(Error error, TimePoint now) {
  if (session_ && session_->copy) {
    const bool has_lasted = session_->has_been_current && now - session_->opened_at >= Pace::calm_spell;
    // A server that keeps restarting is cheap to read back.
    const bool was_empty = session_->has_snapshot && !session_->began_with_our_items;
    pace_.on_subscription_lost(has_lasted || (was_empty && error.cause == Cause::disconnected), now);
  } else {
    pace_.on_failure_to_subscribe(now);
  }
  session_.reset();
  published_.reset();
  status_.state = Step::connecting;
  ++status_.failures;
  report(std::move(error));
}

void Feeder::on_setup_timeout(Error error, TimePoint now) {
  setup_limit_.lengthen();
  on_failure(std::move(error), now);
}

// Decisions

std::vector<Action> Feeder::advance(TimePoint now) {
  deadline_.reset();
  while (session_ && session_->has_snapshot && !session_->unacknowledged && take_a_step(*session_, now)) {
  }
  if (!session_ && latest_) open_when_due(now);
  return std::exchange(actions_, {});
}

void Feeder::open_when_due(TimePoint now) {
  if (now < pace_.may_open_at()) {
    deadline_ = pace_.may_open_at();
    return;
  }
  session_ = Session{.opened_at = now};
  actions_.emplace_back(Subscribe{setup_limit_.get()});
}

bool Feeder::take_a_step(Session& session, TimePoint now) {
  ServerCopy& copy = *session.copy;
  if (const std::string why_not = findings().value().objection; !why_not.empty()) {
    if (may_write_) stand_back(session, why_not, now);
    return false;
  }
  if (!may_write_ && !floor_.forbids(*latest_)) return false;
  has_taken_over_ = may_write_;
  if (floor_.forbids(copy.goal())) return yield_to_a_later_generation(session, now);
  if (session.put_off || (session.round && session.round->has_more())) {
    send(session, session.put_off ? *std::exchange(session.put_off, std::nullopt) : session.round->next());
    return false;
  }
  session.round.reset();
  if (session.is_reading || !await_echo(session, now)) return false;

  const bool has_the_marker = copy.marker().marker() == marker_for(copy);
  if (!copy.mirror().agrees() || (!has_the_marker && !session.owes_a_marker)) return repair(session, now);
  if (session.owes_a_marker) {
    set_marker(session);
    return false;
  }
  note_published(session);
  if (copy.goal().generation == latest_->generation) return false;
  copy.move_to(*latest_);
  start_round(session);
  return true;
}

std::optional<Findings> Feeder::findings() const {
  if (!session_ || !session_->has_snapshot) return std::nullopt;
  const ServerCopy& copy = *session_->copy;
  Findings found{.has_unmarked_items =
                     session_->began_with_our_items && copy.marker().standing() == Standing::absent};
  if (caution_.heeds_objections) found.objection = objection_to_writing(copy, database_, !has_taken_over_);
  return found;
}

void Feeder::stand_back(const Session& session, const std::string& objection, TimePoint now) {
  Error error{Cause::refused, objection + "; it gets nothing while that lasts"};
  // The objection may not hold for the latest graph, and only a new reading can show that.
  if (!has_taken_over_ && session.copy->goal().graph != latest_->graph) return give_up(std::move(error), now);
  published_.reset();
  if (status_.state == Step::current) status_.state = Step::publishing;
  report(std::move(error));
}

bool Feeder::yield_to_a_later_generation(Session& session, TimePoint now) {
  session.round.reset();
  session.put_off.reset();
  if (floor_.forbids(*latest_)) {
    published_.reset();
    status_.generation = floor_.generation();
    // Before writes are allowed that is no fault: the generation is yet to be chosen.
    if (std::exchange(status_.state, Step::ahead) == Step::ahead || !may_write_) return false;
    const std::uint64_t theirs = floor_.generation().value();
    report(
        {Cause::refused, fmt::format("it has shown {}generation {}, and gets nothing until we are above that",
                                     theirs == latest_->generation ? "other contents under " : "", theirs)});
    return false;
  }
  if (session.is_reading || !await_echo(session, now)) return false;
  if (session.copy->can_move_to(*latest_)) {
    session.copy->move_to(*latest_);
    start_round(session);
    return true;
  }
  session_.reset();
  actions_.emplace_back(Close{});
  status_.state = Step::connecting;
  return false;
}

bool Feeder::await_echo(Session& session, TimePoint now) {
  if (!session.echo_wait) return true;
  const bool has_all_come = session.copy->mirror().agrees() && !session.awaits_its_marker;
  if (has_all_come || session.echo_wait->is_in_vain()) {
    session.echo_wait.reset();
    session.awaits_its_marker = false;
    return true;
  }
  const Deadline due = session.echo_wait->probe_due();
  if (has_come(due, now)) {
    session.echo_wait->on_probing();
    actions_.emplace_back(Probe{});
  } else {
    deadline_ = due;
  }
  return false;
}

bool Feeder::repair(Session& session, TimePoint now) {
  const ServerCopy& copy = *session.copy;
  if (status_.state == Step::reading) {  // The first difference is no fault.
    start_first_round(session);
    return true;
  }
  if (session.repairs == most_repairs) {
    give_up({Cause::refused, "it does not keep what it is sent, such as " + copy.a_difference()}, now);
    return false;
  }
  published_.reset();
  status_.state = Step::publishing;
  if (now < pace_.may_repair_at() && copy.goal().generation == latest_->generation) {
    deadline_ = pace_.may_repair_at();
    return false;
  }
  pace_.on_repair(now);
  ++session.repairs;
  const bool only_the_digest_differs = copy.mirror().agrees() && copy.marker().marker() &&
                                       copy.marker().last().generation == copy.goal().generation;
  if (!only_the_digest_differs)
    log(LogLevel::warning, "repairing it, because it differs in " + copy.a_difference());
  start_round(session);
  return true;
}

void Feeder::start_first_round(Session& session) {
  ServerCopy& copy = *session.copy;
  // The generation has been chosen during the wait.
  if (caution_.waits_to_write && copy.can_move_to(*latest_)) copy.move_to(*latest_);
  const bool is_first_look = status_.requests == 0 && !floor_.generation();
  if (is_first_look && findings().value().has_unmarked_items) {
    log(LogLevel::warning,
        fmt::format("it has our items and no marker, so its clients may have seen a later generation than {}",
                    copy.goal().generation));
  }
  start_round(session);
}

void Feeder::start_round(Session& session) {
  status_.state = Step::publishing;
  session.owes_a_marker = true;
  Round& round = session.round.emplace(*session.copy, request_size_);
  if (!round.has_more()) return;
  session.put_off = round.next();

  // Without a digest, clients would commit each request alone. And a client that does not know digests would
  // take an emptied bag for deleted.
  const protocol::MarkerWatch& marker = session.copy->marker();
  const bool is_marked = marker.standing() == Standing::valid || marker.standing() == Standing::outdated;
  if (is_marked && round.has_more() && (!marker.last().digest || round.rewrites_a_bag()))
    send(session, {Publish::Kind::deletes, protocol::marker_item({}, root_)});
}

void Feeder::set_marker(Session& session) {
  session.owes_a_marker = false;
  session.awaits_its_marker = true;
  floor_.claim(session.copy->goal().generation);
  send(session, {Publish::Kind::updates, protocol::marker_item(marker_for(*session.copy), root_)});
}

void Feeder::note_published(Session& session) {
  session.repairs = 0;
  published_ = status_.generation = session.copy->goal().generation;
  status_.last_error.reset();
  report_others(session.copy->others());
  if (std::exchange(status_.state, Step::current) == Step::current) return;
  log(std::exchange(session.has_been_current, true) ? LogLevel::debug : LogLevel::info,
      fmt::format("at generation {}, after {} updates and {} deletes", *published_,
                  status_.updates - status_at_last_log_.updates,
                  status_.deletes - status_at_last_log_.deletes));
  status_at_last_log_ = status_;
}

Marker Feeder::marker_for(const ServerCopy& copy) const {
  const Goal& goal = copy.goal();
  return {database_, goal.generation, copy.others().size() == 0 ? std::optional{goal.digest} : std::nullopt};
}

void Feeder::send(Session& session, Publish publish) {
  if (publish.kind == Publish::Kind::deletes) session.copy->on_deleting(publish.items);
  session.unacknowledged = publish;
  actions_.emplace_back(std::move(publish));
}

void Feeder::give_up(Error error, TimePoint now) {
  actions_.emplace_back(Close{});
  on_failure(std::move(error), now);
}

/// A server may stay down for weeks, so a cause is logged only when it is new.
void Feeder::report(Error error) {
  if (!status_.last_error || status_.last_error->message != error.message)
    log(LogLevel::warning, error.message);
  status_.last_error = std::move(error);
}

void Feeder::report_others(const Others& others) {
  if (caution_.heeds_objections) return;  // They are an objection.
  if (std::exchange(status_.others_items, others.size()) == 0 && others.size() > 0)
    log(LogLevel::warning,
        "it holds items of other publishers; they are left alone, and its marker gets no digest");
  if (std::exchange(status_.contested_items, others.contested()) == 0 && others.contested() > 0)
    log(LogLevel::warning, "another publisher has set items of the graph to other values, which it keeps");
}

void Feeder::log(LogLevel level, const std::string& message) {
  actions_.emplace_back(Log{level, status_.server + ": " + message});
}

}  // namespace ifmap_v1::publisher
