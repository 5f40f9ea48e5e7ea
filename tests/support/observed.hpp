#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "ifmap/namespace.hpp"

namespace ifmap::test {

/// Only a failing test waits this long.
inline constexpr std::chrono::seconds patience{60};

/// A value that other threads change and a test waits for.
template <class Value>
class Observed {
 public:
  template <class Change>
  void change(Change apply) {
    const std::lock_guard lock{mutex_};
    apply(value_);
    changed_.notify_all();
  }

  void set(const Value& value) {
    change([&](Value& held) { held = value; });
  }

  Value get() {
    const std::lock_guard lock{mutex_};
    return value_;
  }

  template <class Condition>
  [[nodiscard]] bool becomes(Condition condition) {
    std::unique_lock lock{mutex_};
    return changed_.wait_for(lock, patience, [&] { return condition(value_); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Value value_{};
};

}  // namespace ifmap::test
