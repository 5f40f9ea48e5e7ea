#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "ifmap/reconcile/device.hpp"

namespace ifmap_v1::reconcile {

/// How far the desired objects can be trusted.
enum class Standing : std::uint8_t {
  /// They come from a cache, or from a client that is out of sync. What is missing is created, and no more.
  unconfirmed,
  confirmed,
};

enum class Role : std::uint8_t {
  standby,
  leading,
  fenced,  ///< Another has taken over. Nothing is tried until lead() is called again.
};

struct Problem {
  std::string message;                          ///< The last one.
  std::chrono::steady_clock::time_point since;  ///< The first.
  std::size_t attempts = 0;                     ///< 0 if it waits for something else.
};

struct Status {
  Role role = Role::standby;
  /// It leads, and as far as it knows the device is as desired.
  bool is_converged = false;
  std::optional<Problem> device;            ///< Why it cannot be read.
  std::map<std::string, Problem> problems;  ///< By key: what has failed, or is blocked.
};

struct Options {
  /// The delay before a retry doubles from the first to the second, give or take half. There is no last
  /// retry.
  std::chrono::milliseconds retry_delay = std::chrono::milliseconds{250};
  std::chrono::milliseconds max_retry_delay = std::chrono::seconds{8};
  /// The device is read back at least this often.
  std::chrono::milliseconds read_interval = std::chrono::seconds{30};
  std::size_t max_batch_size = 500;
  /// Called on the reconciler's thread when the status may have changed. It must not destroy the reconciler.
  std::function<void(const Status&)> on_status = {};
};

/// Keeps one device equal to the desired objects, on a thread of its own. It touches the device only once it
/// has been given both objects and a token. Any thread may call it, and no call waits for the device.
class Reconciler {
 public:
  /// Throws std::invalid_argument for bad options. The device must outlive it.
  explicit Reconciler(Device& device, Options options = {});
  Reconciler(const Reconciler&) = delete;
  Reconciler& operator=(const Reconciler&) = delete;
  /// Waits for the device's call that is under way.
  ~Reconciler();

  /// All of them, each time.
  void desire(Objects objects, Standing standing);
  /// The token of an election, or nothing when leadership is lost. Without an election, call lead(0) once.
  void lead(std::optional<Token> token);

  [[nodiscard]] Status status() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1::reconcile
