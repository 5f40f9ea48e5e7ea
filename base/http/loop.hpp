#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "base/time.hpp"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming): Asio's name
}

namespace ifmap_v1::http {

/// An event loop. Whatever is built on one is used only from the thread that runs it, and is destroyed
/// before it. Only post() and quit() are for other threads.
class Loop {
 public:
  Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop();

  /// Runs tasks until quit(). It may then be run again.
  void run();
  /// Ends the current run(), or else the next one.
  void quit();
  void post(std::function<void()> task);

  [[nodiscard]] const std::shared_ptr<boost::asio::io_context>& context() { return context_; }

 private:
  std::shared_ptr<boost::asio::io_context> context_;
};

/// Runs a loop on a thread of its own, for as long as it lives.
class LoopThread {
 public:
  explicit LoopThread(Loop& loop) : loop_{&loop}, thread_{[&loop] { loop.run(); }} {}
  /// This one goes on after a handler has run out of memory. `start_afresh` must mend what that has cut
  /// short.
  LoopThread(Loop& loop, std::function<void()> start_afresh);
  LoopThread(const LoopThread&) = delete;
  LoopThread& operator=(const LoopThread&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): without the memory to quit, the join would never end
  ~LoopThread() { loop_->quit(); }

 private:
  Loop* loop_;
  std::jthread thread_;
};

/// Calls back when it is due. After it is set again, cancelled or destroyed, the earlier callback never runs.
class Timer {
 public:
  explicit Timer(Loop& loop);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  void at(TimePoint when, std::function<void()> callback);
  void after(Duration delay, std::function<void()> callback) {
    at(Clock::now() + delay, std::move(callback));
  }
  /// Again and again, with this much time before each call.
  void every(Duration interval, std::function<void()> callback);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ifmap_v1::http
