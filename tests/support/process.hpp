#pragma once

#include <array>
#include <csignal>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {

/// A child process that does not outlive the test, even one that crashes. It has a runtime directory of its
/// own, so it neither finds the machine's daemons nor is found among them.
class Process {
 public:
  /// With `log`, all that it prints goes there.
  explicit Process(std::vector<std::string> command, const std::string& log = {}) {
    const std::string runtime = runtime_.path();
    command.insert(command.begin(),
                   {"env", "-u", "RUNTIME_DIRECTORY", "-u", "STATE_DIRECTORY", "XDG_RUNTIME_DIR=" + runtime,
                    "XDG_STATE_HOME=" + runtime, "IFMAP_RUNDIR=" + runtime});
    pid_ = spawn(std::move(command), log);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (pid_ != 0) end(SIGKILL);
  }

  void send(int signal) const { kill(pid_, signal); }

  /// Returns its wait status. Signal 0 lets it end by itself.
  int end(int signal) {
    send(signal);
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return status;
  }

 private:
  static pid_t spawn(std::vector<std::string> command, const std::string& log) {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t index = 0; index < command.size(); ++index) arguments[index] = command[index].data();
    std::array<int, 2> is_apart{};
    const pid_t pid = pipe2(is_apart.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0) throw std::runtime_error{"cannot start " + command.front()};
    if (pid > 0) {
      // Until the child has closed its copies of our sockets, their ports cannot be bound again.
      close(is_apart[1]);
      char nothing = 0;
      std::ignore = read(is_apart[0], &nothing, 1);
      close(is_apart[0]);
      return pid;
    }
    const auto last = static_cast<unsigned>(is_apart[1]);
    close_range(3, last - 1, 0);
    close_range(last + 1, ~0U, 0);
    close(is_apart[1]);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!log.empty()) {
      dup2(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR), STDERR_FILENO);
      dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    execvp(arguments.front(), arguments.data());
    _exit(127);
  }

  Scratch runtime_;
  pid_t pid_ = 0;
};

}  // namespace ifmap_v1::test
