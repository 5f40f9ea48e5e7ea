#include "ifmap/publisher/courier.hpp"

#include <random>

#include "ifmap/client/probed_login.hpp"
#include "ifmap/client/shortages.hpp"
#include "ifmap/contrail/embedded_server.hpp"

namespace ifmap_v1::publisher {

Courier::Courier(const PublisherOptions& options, const std::string& server, Caution caution,
                 client::Reporter& reporter, AfterStep after_step)
    : url_{http::parse_https_url(server)},
      access_{Login::of(options), options.limits, options.probe_timeout},
      root_{options.root},
      probe_interval_{options.probe_interval},
      reporter_{&reporter},
      after_step_{std::move(after_step)},
      feeder_{options, server, std::random_device{}(), caution},
      login_check_{loop_, access_, [this](const std::string& problem) { reporter_->log_login(problem); }} {}

// NOLINTNEXTLINE(bugprone-exception-escape): without the memory to stop, the join would never end
Courier::~Courier() {
  stop();
  thread_.join();
}

void Courier::set_goal(const Goal& goal) {
  const std::lock_guard lock{mutex_};
  if (!new_goal_) loop_.post([this] { step(); });
  new_goal_ = goal;
}

void Courier::allow_writes() {
  loop_.post([this] {
    feeder_.allow_writes();
    step();
  });
}

void Courier::stop() {
  loop_.post([this] { say_farewell(); });
}

void Courier::run() {
  client::run_despite_shortages(loop_, [this](const char* cause) {
    if (is_stopping_) return loop_.quit();
    fail({Cause::disconnected, cause});
  });
}

void Courier::say_farewell() {
  if (std::exchange(is_stopping_, true)) return;
  if (!session_) return loop_.quit();
  subscription_.reset();
  timer_.after(session::farewell_time, [this] { loop_.quit(); });
  session_->close([this] { loop_.quit(); });
}

void Courier::step() {
  if (is_stopping_) return;
  if (const std::lock_guard lock{mutex_}; new_goal_) feeder_.on_goal(*std::exchange(new_goal_, std::nullopt));
  const std::vector<Action> actions = feeder_.advance(Clock::now());
  for (const Action& action : actions) std::visit([this](const auto& each) { perform(each); }, action);
  after_step_(feeder_);
  if (!feeder_.deadline()) return timer_.cancel();
  timer_.at(*feeder_.deadline(), [this] { step(); });
}

void Courier::check_login() {
  reporter_->log(access_.read_files_again());
  if (subscription_) login_check_.try_if_new(access_, url_.to_string());
}

void Courier::perform(const Subscribe& action) {
  reporter_->log(access_.read_files_again());
  login_timer_.every(probe_interval_, [this] { check_login(); });
  session_.emplace(loop_, url_, access_, action.setup_limit);
  client::log_in_and_probe(*session_, [this](const Result<client::ServerKind>& kind) {
    if (!kind) return fail(kind.error());
    if (kind.value() == client::ServerKind::embedded) return fail(contrail::embedded_takes_no_publish());
    subscribe();
  });
}

void Courier::subscribe() {
  client::Subscription::Listener listener{
      .on_subscribed =
          [this] {
            feeder_.on_subscribed(session_->publisher_id());
            step();
          },
      .on_entries = [this](std::span<const Entry> entries) { feeder_.on_entries(entries); },
      .on_snapshot_bytes = [](const Progress& /*progress*/) {},
      .on_reply_end =
          [this](bool had_snapshot) {
            feeder_.on_reply_end(had_snapshot, Clock::now());
            step();
          },
      .on_answer =
          [this](const sync::ProbeAnswer& answer) {
            feeder_.on_answer(answer, Clock::now());
            step();
          },
      .on_failure = [this](const Error& error) { fail(error); }};
  subscription_.emplace(loop_, *session_, root_, probe_interval_, std::move(listener));
}

void Courier::perform(const Publish& action) {
  subscription_->send(action.request, [this] {
    feeder_.on_acknowledged(Clock::now());
    step();
  });
}

void Courier::fail(const Error& error) {
  const bool was_only_slow = session_ && session_->has_outlasted_setup_limit();
  drop_session();
  if (was_only_slow) {
    feeder_.on_setup_timeout(error, Clock::now());
  } else {
    feeder_.on_failure(error, Clock::now());
  }
  step();
}

void Courier::drop_session() {
  subscription_.reset();
  session_.reset();
}

}  // namespace ifmap_v1::publisher
