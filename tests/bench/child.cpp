#include "tests/bench/child.hpp"

#include <csignal>
#include <iostream>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ifmap_v1::bench {

pid_t start_child(const std::function<void()>& work) {
  std::cout.flush();
  if (const pid_t child = fork(); child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    work();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    _exit(1);
  }
  _exit(0);
}

Cost run_child(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  int status = 1;
  rusage used{};
  wait4(start_child(work), &status, 0, &used);
  if (status != 0) throw std::runtime_error{"a measured process failed"};
  return {Seconds{std::chrono::steady_clock::now() - start}.count(),
          static_cast<double>(used.ru_maxrss) * 1024 / 1e6};
}

Cost run_command(const std::string& command) {
  return run_child([&] {
    execl("/bin/sh", "sh", "-c", ("exec >/dev/null; " + command).c_str(), nullptr);
    throw std::runtime_error{"cannot run sh"};
  });
}

}  // namespace ifmap_v1::bench
