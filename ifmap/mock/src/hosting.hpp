#pragma once

#include <functional>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>

#include "base/http/loop.hpp"

// What both of the mock's servers need.
namespace ifmap_v1::mock {

inline std::string loopback_only(const std::string& address) {
  if (address.starts_with("127.") || address == "::1") return address;
  throw std::invalid_argument{"the mock listens only on loopback, not on " + address};
}

/// Runs `task` on the loop's thread, and waits for it.
inline void run_on(http::Loop& loop, const std::function<void()>& task) {
  const auto packaged = std::make_shared<std::packaged_task<void()>>(task);
  std::future<void> done = packaged->get_future();
  loop.post([packaged] { (*packaged)(); });
  done.get();
}

}  // namespace ifmap_v1::mock
