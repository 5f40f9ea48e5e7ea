#include "ifmap/discovery/contrail.hpp"

#include "base/backoff.hpp"
#include "base/host_name.hpp"
#include "discovery/internal/first_listing.hpp"
#include "discovery/internal/guarded_listener.hpp"
#include "discovery/internal/instance.hpp"
#include "discovery/internal/registry_replies.hpp"
#include "discovery/src/contrail_caller.hpp"

namespace ifmap_v1::discovery {
namespace {

namespace json = boost::json;

/// The service pushes nothing, so it is asked again when its answer expires, and sooner after any trouble.
class ContrailSource final : public Source {
 public:
  ContrailSource(const ContrailOptions& options, const std::string& service)
      : service_{checked_name(service, "service's name")},
        question_(json::object{{"service", service},
                               {"instances", 0},
                               {"client", host_name() + ":" + options.client_type},
                               {"client-type", options.client_type}}),
        least_interval_{options.retry_delay},
        backoff_{options.retry_delay, 8 * options.retry_delay},
        caller_{options} {}

  void start(Listener listener) override {
    listener_.set(std::move(listener));
    caller_.post([this] { ask(); });
  }

  void refresh() override {
    caller_.post([this] {
      // After a failure the next question is already set, and hurrying it would defeat the backoff.
      if (!is_failing_ && !caller_.is_calling()) ask_at(asked_ + least_interval_);
    });
  }

  void stop() override { listener_.set({}); }

 private:
  void ask_at(TimePoint when) {
    caller_.timer().at(when, [this] { ask(); });
  }

  void ask() {
    if (!listener_.is_set()) return;
    asked_ = Clock::now();
    caller_.call("/subscribe", question_,
                 [this](const json::value& reply, const std::string& problem) { on_reply(reply, problem); });
  }

  void on_reply(const json::value& reply, const std::string& problem) {
    Listing listing = contrail_listing(reply, service_);
    is_failing_ = !problem.empty() || listing.servers.empty();
    if (is_failing_) {
      listener_.problem(problem.empty() ? none_is_listed(service_) : problem);
      return ask_at(Clock::now() + backoff_.next(random_));
    }
    backoff_.reset();
    listener_.listing(std::move(listing));
    ask_at(Clock::now() + contrail_ttl(reply));
  }

  std::string service_;
  json::object question_;
  Duration least_interval_;
  GuardedListener listener_;

  Backoff backoff_;
  Random random_{std::random_device{}()};
  TimePoint asked_;
  bool is_failing_ = false;
  ContrailCaller caller_;
};

class ContrailRegistration final : public Registration {
 public:
  ContrailRegistration(const ContrailOptions& options, const Instance& instance)
      : instance_{checked(instance)}, heartbeat_{options.heartbeat}, caller_{options} {
    change({});
  }

  void set_up() override { change({true, "OK"}); }
  void set_down(std::string reason) override { change({false, std::move(reason)}); }

 private:
  void change(Health health) {
    caller_.post([this, health = std::move(health)] {
      health_ = health;
      // One call at a time, or an older state could be the last to arrive.
      has_news_ = caller_.is_calling();
      if (!has_news_) publish();
    });
  }

  void publish() {
    has_news_ = false;
    caller_.timer().cancel();
    const json::object body{{instance_.service, json::object{{"ip-address", instance_.address},
                                                             {"port", std::to_string(instance_.port)}}},
                            {"service-type", instance_.service},
                            {"oper-state", health_.is_up ? "up" : "down"},
                            {"oper-state-reason", health_.reason}};
    caller_.call("/publish/" + instance_.id, body,
                 [this, began = Clock::now()](const json::value&, const std::string& problem) {
                   if (std::exchange(reported_, problem) != problem && instance_.on_report)
                     instance_.on_report(problem);
                   caller_.timer().at(has_news_ ? began : began + heartbeat_, [this] { publish(); });
                 });
  }

  Instance instance_;
  Duration heartbeat_;
  Health health_;
  bool has_news_ = false;
  std::optional<std::string> reported_;
  ContrailCaller caller_;
};

}  // namespace

std::shared_ptr<Source> contrail_source(const ContrailOptions& options, const std::string& service) {
  return std::make_shared<ContrailSource>(options, service);
}

std::unique_ptr<Registration> contrail_registration(const ContrailOptions& options,
                                                    const Instance& instance) {
  return std::make_unique<ContrailRegistration>(options, instance);
}

}  // namespace ifmap_v1::discovery
