#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "ifmap/client/reporter.hpp"
#include "ifmap/client/subscription.hpp"
#include "ifmap/publisher/feeder.hpp"
#include "ifmap/session/login_check.hpp"

namespace ifmap_v1::publisher {

/// The shell around one server's Feeder: it carries out the actions with real sockets and the real clock, and
/// decides nothing. It has a thread of its own, so that reading one server back delays no other.
class Courier {
 public:
  using AfterStep = std::function<void(const Feeder&)>;

  /// Throws std::invalid_argument for bad options. `after_step` runs whenever the status may have changed.
  Courier(const PublisherOptions& options, const std::string& server, Caution caution,
          client::Reporter& reporter, AfterStep after_step);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier();

  // These three are for any thread.
  /// It replaces one that has not been taken up yet.
  void set_goal(const Goal& goal);
  void allow_writes();
  /// Begins to end the session. The destructor waits for that.
  void stop();

 private:
  void run();
  void step();
  void check_login();
  void subscribe();
  void fail(const Error& error);
  void drop_session();
  void say_farewell();

  void perform(const Subscribe& action);
  void perform(const Publish& action);
  void perform(const Probe& /*action*/) { subscription_->probe(); }
  void perform(const Close& /*action*/) { drop_session(); }
  void perform(const Log& action) { reporter_->log(action.level, action.message); }

  http::Url url_;
  session::Access access_;
  db::NodeId root_;
  Duration probe_interval_;
  client::Reporter* reporter_;
  AfterStep after_step_;
  Feeder feeder_;

  std::mutex mutex_;  ///< Guards the next.
  std::optional<Goal> new_goal_;

  http::Loop loop_;
  http::Timer timer_{loop_};
  http::Timer login_timer_{loop_};
  session::LoginCheck login_check_;
  std::optional<session::AsyncSession> session_;
  std::optional<client::Subscription> subscription_;
  bool is_stopping_ = false;
  std::thread thread_{[this] { run(); }};
};

}  // namespace ifmap_v1::publisher
