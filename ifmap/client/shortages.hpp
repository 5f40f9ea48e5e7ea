#pragma once

#include <functional>
#include <new>
#include <system_error>
#include <thread>

#include "base/http/loop.hpp"

namespace ifmap_v1::client {

/// Runs the loop until it is told to quit. If memory, threads or descriptors run out, any handler may have
/// been cut short: `start_afresh` must then drop all sessions.
inline void run_despite_shortages(http::Loop& loop,
                                  const std::function<void(const char* cause)>& start_afresh) {
  for (const char* shortage = nullptr;;) {
    try {
      if (shortage != nullptr) start_afresh(shortage);
      return loop.run();
    } catch (const std::bad_alloc&) {
      shortage = "out of memory";
    } catch (const std::system_error&) {
      shortage = "out of threads or descriptors";
    }
    std::this_thread::sleep_for(
        std::chrono::milliseconds{10});  // Or a lasting shortage would be a busy loop.
  }
}

}  // namespace ifmap_v1::client
