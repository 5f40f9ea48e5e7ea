#include "ifmap/reconcile/reconciler.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "db/reconcile/src/planner.hpp"

namespace ifmap_v1::reconcile {
namespace {

constexpr std::chrono::milliseconds idle_look_interval{200};

Outcome guarded(const std::function<Outcome()>& call) {
  try {
    return call();
  } catch (const std::exception& error) {
    return Failure{error.what()};
  }
}

}  // namespace

/// Carries out a Planner's steps. The lock is never held while the device or the application is called.
class Reconciler::Impl {
 public:
  Impl(Device& device, Options options)
      : device_{&device}, options_{std::move(options)}, planner_{options_, std::random_device{}()} {}
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    tell([this](Planner& /*planner*/) { is_stopping_ = true; });
    thread_.join();
  }

  void tell(const std::function<void(Planner&)>& event) {
    const std::lock_guard lock{mutex_};
    event(planner_);
    has_news_ = true;
    news_.notify_one();
  }

  Status status() const {
    const std::lock_guard lock{mutex_};
    return planner_.status();
  }

 private:
  void run() {
    for (std::unique_lock lock{mutex_}; !is_stopping_; lock.lock()) {
      has_news_ = false;
      const Step step = planner_.next(Clock::now());
      lock.unlock();
      std::visit([this](const auto& each) { this->perform(each); }, step);
    }
  }

  void perform(const Read& read) {
    Objects found;
    const Outcome outcome = guarded([&] {
      const Outcome fence = device_->raise_fence(read.token);
      return fence ? fence : device_->read(found);
    });
    tell([&](Planner& planner) { planner.on_read(outcome, std::move(found), Clock::now()); });
  }

  void perform(const Apply& apply) {
    const Outcome outcome = guarded([&] { return device_->apply(apply.batch, apply.token); });
    tell([&](Planner& planner) { planner.on_applied(outcome, Clock::now()); });
    if (outcome) report();
  }

  void perform(const Wait& wait) {
    report();
    std::unique_lock lock{mutex_};
    const auto has_news = [this] { return has_news_; };
    if (!wait.until) return news_.wait(lock, has_news);
    while (Clock::now() >= next_look_ ||
           !news_.wait_until(lock, std::min(*wait.until, next_look_), has_news)) {
      if (Clock::now() >= *wait.until) return;
      next_look_ = Clock::now() + idle_look_interval;
      lock.unlock();
      const bool is_in_doubt = guarded([this] {
                                 return device_->may_have_changed() ? Outcome{Failure{}} : Outcome{};
                               }).has_value();
      lock.lock();
      if (is_in_doubt) return planner_.doubt_the_device();
    }
  }

  void report() const {
    if (!options_.on_status) return;
    guarded([this] {
      options_.on_status(status());
      return Outcome{};
    });
  }

  Device* device_;
  Options options_;
  TimePoint next_look_;  ///< It outlasts a wait, or frequent news would put it off for ever.

  mutable std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable news_;
  Planner planner_;
  bool has_news_ = false;
  bool is_stopping_ = false;
  std::thread thread_{[this] { run(); }};
};

Reconciler::Reconciler(Device& device, Options options)
    : impl_{std::make_unique<Impl>(device, std::move(options))} {}
Reconciler::~Reconciler() = default;

void Reconciler::desire(Objects objects, Standing standing) {
  impl_->tell([&](Planner& planner) { planner.desire(std::move(objects), standing); });
}

void Reconciler::lead(std::optional<Token> token) {
  impl_->tell([&](Planner& planner) { planner.lead(token); });
}

Status Reconciler::status() const { return impl_->status(); }

}  // namespace ifmap_v1::reconcile
