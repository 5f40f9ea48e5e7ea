#include "base/http/loop.hpp"

#include <new>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace ifmap_v1::http {

namespace asio = boost::asio;

Loop::Loop() : context_{std::make_shared<asio::io_context>(1)} {}
Loop::~Loop() = default;

void Loop::run() {
  const auto even_when_idle = asio::make_work_guard(*context_);
  context_->restart();
  context_->run();
}

void Loop::quit() {
  post([this] { context_->stop(); });
}

void Loop::post(std::function<void()> task) { asio::post(*context_, std::move(task)); }

LoopThread::LoopThread(Loop& loop, std::function<void()> start_afresh)
    : loop_{&loop}, thread_{[&loop, start_afresh = std::move(start_afresh)] {
        for (bool is_short_of_memory = false;; is_short_of_memory = true) {
          try {
            if (is_short_of_memory) start_afresh();
            return loop.run();
          } catch (const std::bad_alloc&) {
            std::this_thread::sleep_for(
                std::chrono::milliseconds{10});  // Or a lasting shortage is a busy loop.
          }
        }
      }} {}

struct Timer::State {
  explicit State(asio::io_context& context) : timer{context} {}

  asio::steady_timer timer;
  std::function<void()> callback;
  /// Asio cannot cancel a wait that has already expired, so each wait checks that it is still the latest.
  std::uint64_t setting = 0;
};

Timer::Timer(Loop& loop) : state_{std::make_shared<State>(*loop.context())} {}
Timer::~Timer() = default;

void Timer::at(TimePoint when, std::function<void()> callback) {
  state_->callback = std::move(callback);
  state_->timer.expires_at(when);
  state_->timer.async_wait(
      [weak = std::weak_ptr{state_}, setting = ++state_->setting](boost::system::error_code) {
        const auto state = weak.lock();
        if (state && state->setting == setting) std::exchange(state->callback, {})();
      });
}

void Timer::every(Duration interval, std::function<void()> callback) {
  after(interval, [this, interval, callback = std::move(callback)] {
    every(interval, callback);  // First, so that the callback may cancel it.
    callback();
  });
}

void Timer::cancel() {
  ++state_->setting;
  state_->callback = {};
}

}  // namespace ifmap_v1::http
