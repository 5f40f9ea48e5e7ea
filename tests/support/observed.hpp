#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace ifmap_v1::test {

/// Only a failing test waits this long.
inline constexpr std::chrono::seconds patience{60};

/// For what lies in another process or in the kernel, which can only be asked again.
inline bool eventually(const std::function<bool()>& holds) {
  for (const auto deadline = std::chrono::steady_clock::now() + patience; !holds();) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return true;
}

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

}  // namespace ifmap_v1::test
