#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <new>
#include <string>

#include <sys/mman.h>
#include <sys/types.h>

namespace ifmap_v1::bench {

using Seconds = std::chrono::duration<double>;

struct Cost {
  double seconds = 0;
  double megabytes = 0;  ///< At the peak.
};

/// Runs `work` in a process of its own, which does not outlive ours.
pid_t start_child(const std::function<void()>& work);
/// The same, to its end. Throws if it fails.
Cost run_child(const std::function<void()>& work);
/// With `sh`, and without its output.
Cost run_command(const std::string& command);

/// An object that the children made from now on share with us. It is never freed.
template <class Plain>
Plain& shared() {
  return *new (mmap(nullptr, sizeof(Plain), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
      Plain{};
}

}  // namespace ifmap_v1::bench
