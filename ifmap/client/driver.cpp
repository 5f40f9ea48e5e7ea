#include "ifmap/client/driver.hpp"

#include <algorithm>
#include <random>

#include "base/escape.hpp"
#include "db/internal/access.hpp"
#include "discovery/internal/static_list.hpp"
#include "ifmap/client/read_marker.hpp"
#include "ifmap/client/shortages.hpp"

namespace ifmap_v1::client {
namespace {

using sync::SessionId;

/// How often the status is refreshed while a snapshot arrives.
constexpr std::chrono::milliseconds progress_interval{100};

/// The decisions hear of a reply that is still arriving after this long.
constexpr std::chrono::seconds long_reply{1};

std::shared_ptr<discovery::Source> source_of(const ClientOptions& options) {
  if (!options.discovery) return discovery::static_list(options.servers);
  if (!options.servers.empty()) throw std::invalid_argument{"give either servers or discovery, not both"};
  return options.discovery;
}

}  // namespace

struct Driver::Connection {
  Connection(http::Loop& loop, const std::string& url, session::Access its_access, Duration setup_limit)
      : server{url},
        access{std::move(its_access)},
        session{loop, http::parse_https_url(url), access, setup_limit},
        farewell_timer{loop} {}

  std::string server;
  session::Access access;  ///< A copy, so that a session keeps the credentials that it was opened with.
  session::AsyncSession session;
  std::optional<Subscription> subscription;
  Publishers publishers;
  http::Timer farewell_timer;
  bool is_closing = false;
};

Driver::Driver(http::Loop& loop, db::Graph& graph, HistoryKeeper& history_keeper,
               const CommitListeners& commit_listeners, const ClientOptions& options, sync::Policy policy,
               std::function<void()> after_step)
    : loop_{&loop},
      graph_{&graph},
      history_keeper_{&history_keeper},
      commit_listeners_{&commit_listeners},
      policy_{std::move(policy)},
      access_{Login::of(options), options.limits, options.probe_timeout},
      source_{source_of(options)},
      after_step_{std::move(after_step)},
      reporter_{graph, options},
      warnings_{reporter_},
      synchronizer_{graph, policy_, std::random_device{}()},
      timer_{loop},
      health_timer_{loop},
      login_check_{loop, access_, std::bind_front(&Driver::on_login_checked, this)} {
  if (!options.source_of_truth) return;
  TruthThreads::Listener listener{[this](SessionId id, Result<sync::Reply> reply) {
                                    synchronizer_.on_truth_reply(id, std::move(reply), Clock::now());
                                    step();
                                  },
                                  [this](const Result<>& outcome) {
                                    synchronizer_.on_truth_probed(outcome);
                                    step();
                                  }};
  truth_threads_ = std::make_unique<TruthThreads>(options.source_of_truth, graph, loop, std::move(listener));
}

Driver::~Driver() {
  if (is_running_) source_->stop();
}

void Driver::start() {
  is_running_ = true;
  // Sources call from their own threads.
  source_->start(
      {[this](const discovery::Listing& listing) { loop_->post([this, listing] { on_listing(listing); }); },
       [this](const std::string& problem) { loop_->post([this, problem] { on_problem(problem); }); }});
  loop_->post([this] { step(); });
  if (!policy_.is_single_fetch) health_timer_.every(policy_.probe_interval, [this] { check_health(); });
}

void Driver::check_health() {
  reporter_.log(access_.read_files_again());
  const Status& status = synchronizer_.status();
  if (status.state > State::connecting) login_check_.try_if_new(access_, status.server);
  if (truth_threads_) truth_threads_->probe();
}

void Driver::on_login_checked(const std::string& problem) {
  reporter_.log_login(problem);
  synchronizer_.on_login_problem(problem);
  step();
}

void Driver::run() {
  run_despite_shortages(*loop_, [this](const char* cause) { drop_sessions(cause); });
}

void Driver::drop_sessions(const char* cause) {
  connections_.clear();
  if (!is_running_) return loop_->quit();
  if (!baseline_lock_.owns_lock()) baseline_lock_.lock();
  synchronizer_.on_all_failed({Cause::disconnected, cause}, Clock::now());
  baseline_lock_.unlock();
  tell_the_present_state();  // The news of a commit may have been cut short.
  step();
}

Edition Driver::present_edition() {
  const Status& status = synchronizer_.status();
  const sync::Baseline& baseline = synchronizer_.baseline();
  return {db::Pinned{*graph_},
          root(),
          status.marker,
          baseline.ground(),
          changes_in(status.counters),
          baseline.may_be_cut_off(),
          status.cached && !baseline.may_be_behind(),
          commits_};
}

void Driver::tell_the_present_state() {
  const Status& status = synchronizer_.status();
  if (commit_listeners_->empty() || (status.counters.commits == 0 && !status.cached)) return;
  const Edition present = present_edition();
  commit_listeners_->tell({present.graph, present});
}

void Driver::read_with_provenance(const ReadGraph& read) {
  std::unique_lock lock{baseline_mutex_};
  const db::View view = graph_->read();
  const sync::Provenance provenance = synchronizer_.baseline().provenance(Clock::now());
  const std::uint64_t number = commits_;
  lock.unlock();
  read(view, provenance, number);
}

void Driver::on_listing(const discovery::Listing& listing) {
  discovery::Listing usable{.ordered = listing.ordered};
  for (const discovery::Server& server : listing.servers) {
    try {
      usable.servers.push_back({http::parse_https_url(server.url).to_string(), server.registration});
    } catch (const std::invalid_argument& error) {
      reporter_.log(LogLevel::warning, "discovery: ignoring a server: " + printable(error.what()));
    }
  }
  history_keeper_->listed(usable);
  if (is_running_) synchronizer_.on_listing(std::move(usable), Clock::now());
  step();
}

void Driver::on_problem(const std::string& problem) {
  synchronizer_.on_discovery_problem(printable(problem));
  step();
}

void Driver::on_subscribed(SessionId id) {
  synchronizer_.on_subscribed(id, connections_.at(id)->subscription->is_depth_limited(), Clock::now());
  pass_on_relay_report(id);
  step();
}

void Driver::pass_on_relay_report(SessionId id) {
  if (const auto& report = connections_.at(id)->subscription->relay_report())
    synchronizer_.on_relay_report(id, *report, Clock::now());
}

void Driver::on_entries(SessionId id, std::span<const Entry> entries) {
  Publishers& publishers = connections_.at(id)->publishers;
  if (commit_listeners_->empty()) {
    publishers.note_a_gap();
  } else {
    publishers.note(entries);
  }
  if (!synchronizer_.on_entries(id, entries)) step_within({});
}

void Driver::on_snapshot_bytes(SessionId id, const Progress& progress) {
  synchronizer_.on_snapshot_bytes(id, progress.bytes, progress.total_bytes);
  step_within(progress_interval);
}

/// For the middle of a reply, where a step must not close the session that is calling.
void Driver::step_within(Duration delay) {
  const TimePoint latest = Clock::now() + delay;
  if (next_step_ && *next_step_ <= latest) return;
  next_step_ = latest;
  timer_.at(*next_step_, [this] { step(); });
}

void Driver::stop() {
  if (std::exchange(is_running_, false)) source_->stop();
  truth_threads_.reset();
  timer_.cancel();
  health_timer_.cancel();
  if (connections_.empty()) return loop_->quit();
  std::vector<SessionId> ids;
  ids.reserve(connections_.size());
  for (const auto& [id, connection] : connections_) ids.push_back(id);
  for (const SessionId id : ids) perform(sync::Close{id});
}

void Driver::step() {
  if (!is_running_) return;
  std::vector<sync::Action> actions;
  while (true) {
    baseline_lock_.lock();
    actions = synchronizer_.advance(Clock::now());
    if (actions.size() != 1 || !std::holds_alternative<sync::Commit>(actions.front())) break;
    perform(std::get<sync::Commit>(actions.front()));
  }
  baseline_lock_.unlock();
  history_keeper_->record(actions);
  // First, so that a callback that asks for the status never gets an older one than it was told of.
  after_step_();
  for (const sync::Action& action : actions) {
    if (is_running_) std::visit([this](const auto& each) { perform(each); }, action);
  }
  next_step_ = is_running_ ? synchronizer_.deadline() : std::nullopt;
  if (!next_step_) return timer_.cancel();
  timer_.at(*next_step_, [this] { step(); });
}

Driver::Connection& Driver::connect(SessionId id, const std::string& server, Duration setup_limit) {
  reporter_.log(access_.read_files_again());
  return *connections_.emplace(id, std::make_unique<Connection>(*loop_, server, access_, setup_limit))
              .first->second;
}

void Driver::fail(SessionId id, const Error& error) {
  const Connection& connection = *connections_.at(id);
  if (connection.subscription && connection.session.has_outlasted_setup_limit()) {
    synchronizer_.on_setup_timeout(id, error, Clock::now());
  } else {
    synchronizer_.on_failure(id, error, Clock::now());
  }
  forget(id);
  step();
}

void Driver::forget(SessionId id) {
  connections_.erase(id);
  if (!is_running_ && connections_.empty()) loop_->quit();
}

void Driver::unless_it_is_the_same_server(SessionId id, std::optional<SessionId> beside,
                                          std::function<void()> log_in) {
  const auto other = beside ? connections_.find(*beside) : connections_.end();
  if (other == connections_.end()) return log_in();
  const auto on_answer = [this, id, beside = *beside,
                          log_in = std::move(log_in)](const Result<bool>& is_the_same) {
    if (!is_the_same) return fail(id, is_the_same.error());
    synchronizer_.on_compared(id, beside, is_the_same.value(), Clock::now());
    if (!is_the_same.value()) return log_in();
    if (connections_.contains(beside)) connections_.at(beside)->session.replace_command_connection();
    step();
  };
  connections_.at(id)->session.ask_whether_it_has(other->second->session.id(), on_answer);
}

void Driver::perform(const sync::Subscribe& action) {
  connect(action.id, action.server, action.setup_limit);
  unless_it_is_the_same_server(action.id, action.beside, [this, id = action.id] { subscribe(id); });
}

void Driver::subscribe(SessionId id) {
  Connection& connection = *connections_.at(id);
  Subscription::Listener listener{
      .on_subscribed = [this, id] { on_subscribed(id); },
      .on_entries = [this, id](std::span<const Entry> entries) { on_entries(id, entries); },
      .on_snapshot_bytes = [this, id](const Progress& progress) { on_snapshot_bytes(id, progress); },
      .on_reply_end =
          [this, id](bool had_snapshot) {
            synchronizer_.on_reply_end(id, had_snapshot, Clock::now());
            step();
          },
      .on_answer =
          [this, id, server = connection.server](const sync::ProbeAnswer& answer) {
            if (answer.is_embedded) warnings_.on_embedded_subscription(server);
            // The report may be about changes that have not been read yet.
            if (!answer.has_unread) pass_on_relay_report(id);
            synchronizer_.on_answer(id, answer, Clock::now());
            step();
          },
      .on_failure = [this, id](const Error& error) { fail(id, error); }};
  connection.session.watch_replies([this, id](std::optional<TimePoint> since) {
    synchronizer_.on_open_reply(id, since);
    if (since && is_running_) step_within(std::min<Duration>(policy_.probe_timeout, long_reply));
  });
  connection.subscription.emplace(*loop_, connection.session, policy_.root, policy_.probe_interval,
                                  std::move(listener));
}

void Driver::perform(const sync::ReadMarker& action) {
  const auto on_read = [this, id = action.id](const Result<sync::MarkerReading>& reading) {
    if (!reading) return fail(id, reading.error());
    synchronizer_.on_marker_read(id, reading.value(), Clock::now());
    perform(sync::Close{id});
    step();
  };
  session::AsyncSession& session = connect(action.id, action.server, policy_.setup_timeout).session;
  unless_it_is_the_same_server(
      action.id, action.beside,
      [&session, on_read, watch = protocol::MarkerWatch{policy_.root, action.last_look}] {
        read_marker(session, watch, on_read);
      });
}

void Driver::perform(const sync::Probe& action) {
  if (std::optional<Subscription>& subscription = connections_.at(action.id)->subscription)
    subscription->probe();
}

void Driver::perform(const sync::Close& action) {
  const auto found = connections_.find(action.id);
  if (found == connections_.end() || std::exchange(found->second->is_closing, true)) return;
  Connection& connection = *found->second;
  const auto done = [this, id = action.id] { forget(id); };
  connection.subscription.reset();
  connection.farewell_timer.after(session::farewell_time, done);
  connection.session.close(done);
}

void Driver::perform(const sync::Rediscover& /*action*/) { source_->refresh(); }

/// It gives up the lock that step() has taken.
void Driver::perform(const sync::Commit& action) {
  std::optional<db::Pinned> before;
  if (!commit_listeners_->empty()) before.emplace(*graph_);
  const db::Difference difference = db::Access::commit(*action.stage, {action.marker, action.is_confirmed});
  ++commits_;
  synchronizer_.on_committed(difference, Clock::now());
  baseline_lock_.unlock();

  history_keeper_->committed(action.server);
  if (synchronizer_.baseline().may_be_cut_off())
    warnings_.say_once(doubt_about(action.server, sync::too_deep));

  const auto connection = connections_.find(action.id);
  Publishers publishers;
  if (connection != connections_.end()) std::swap(publishers, connection->second->publishers);
  if (!before) return;
  commit_listeners_->tell({std::move(*before), present_edition(), difference,
                           std::chrono::system_clock::now(), action.server, std::move(publishers)});
}

void Driver::perform(const sync::Announce& action) {
  const Status& status = action.status;
  reporter_.state(status);
  if (status.state == State::connecting) return;  // Its reason is a loss, which has been logged.
  reporter_.log(status.state == State::held ? LogLevel::warning : LogLevel::info,
                status.server + ": " + std::string{to_string(status.state)} + " (" + status.reason + ")");
}

void Driver::perform(const sync::Log& action) { reporter_.log(action.level, action.message); }

}  // namespace ifmap_v1::client
