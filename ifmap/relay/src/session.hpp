#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ifmap/relay/src/caller.hpp"
#include "ifmap/relay/src/jobs.hpp"
#include "ifmap/relay_status.hpp"

namespace ifmap_v1::relay {

/// One IF-MAP session. It has no queue: each subscription keeps only the edition that it was last sent, and
/// its next reply is the difference to the latest. So the changes for a slow one merge by themselves.
class Session : public std::enable_shared_from_this<Session> {
 public:
  /// `latest` is kept current by the caller, who then calls on_edition().
  Session(const Caller& opener, std::optional<std::uint64_t> max_poll_size, const EditionPtr& latest,
          Jobs& jobs);

  /// All or nothing. Throws Refusal.
  void subscribe(const Request& request);
  /// Holds the poll until there is something to send. Throws Refusal if one is held already.
  void poll(Caller& caller);
  void on_edition();
  /// Answers the poll, if one is held and its results are ready.
  void serve();
  /// Tells a poll that is held.
  void end();
  void note_request() { last_active_ = Clock::now(); }

  [[nodiscard]] const std::string& user() const { return user_; }
  /// The oldest that it may still have: what it was last sent, or is about to be sent first.
  [[nodiscard]] const Edition& edition() const;
  /// For the log.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool has_subscriptions() const { return !subscriptions_.empty(); }
  /// Whether results may be lost with that connection.
  [[nodiscard]] bool polls_on(const Caller& caller) const;
  [[nodiscard]] bool has_been_idle_for(Duration time, TimePoint now) const;
  /// Why it cannot go on. Empty while it can.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] SubscriberStatus status(TimePoint now) const;

 private:
  struct Subscription {
    Search search;
    EditionPtr known = {};
  };

  void start_jobs();
  [[nodiscard]] Parts take_results();
  void send(Parts results);
  void on_delivered();

  std::string user_;
  std::string address_;
  std::optional<std::uint64_t> max_poll_size_;
  const EditionPtr* latest_;
  Jobs* jobs_;
  TimePoint since_ = Clock::now();
  TimePoint last_active_ = since_;
  std::map<std::string, Subscription> subscriptions_;
  std::string failure_;

  // The session is ended when either of these closes.
  Caller* poller_ = nullptr;       ///< Its poll is held.
  Caller* reader_ = nullptr;       ///< It is being sent results.
  std::vector<JobPtr> under_way_;  ///< Kept until they are sent, so that other sessions can share them.

  std::weak_ptr<Caller> last_poller_;
  bool keeps_its_connection_ = false;  ///< Its last two polls came on that one.

  // Only for the status.
  std::optional<std::uint64_t> changes_delivered_;
  std::uint64_t changes_under_way_ = 0;
  Deadline under_way_since_;  ///< When the oldest news that is under way came.
  Deadline waiting_since_;    ///< And the oldest after that.
};

}  // namespace ifmap_v1::relay
