#pragma once

#include <csignal>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ifmap/namespace.hpp"

namespace ifmap::test {

/// A child process that does not outlive the test, even one that crashes.
class Process {
 public:
  explicit Process(std::vector<std::string> command) : pid_{spawn(std::move(command))} {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (pid_ != 0) end(SIGKILL);
  }

  void send(int signal) const { kill(pid_, signal); }

  /// Returns its wait status.
  int end(int signal) {
    send(signal);
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return status;
  }

 private:
  static pid_t spawn(std::vector<std::string> command) {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t index = 0; index < command.size(); ++index) arguments[index] = command[index].data();
    const pid_t pid = fork();
    if (pid < 0) throw std::runtime_error{"cannot start " + command.front()};
    if (pid > 0) return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(arguments.front(), arguments.data());
    _exit(127);
  }

  pid_t pid_;
};

}  // namespace ifmap::test
