#include "ifmap/cli/signals.hpp"

#include <array>
#include <tuple>
#include <utility>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

namespace ifmap::cli {
namespace {

int divert(sigset_t& signals) {
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A job in the background is stopped when it reads the terminal. This makes the read fail instead.
  std::ignore = signal(SIGTTIN, SIG_IGN);
  std::ignore = signal(SIGPIPE, SIG_IGN);
  return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

/// Returns false at the end of the input.
bool read_input(std::string& unfinished, const std::function<void(const std::string&)>& on_line) {
  std::array<char, 4096> block{};
  const ssize_t length = read(STDIN_FILENO, block.data(), block.size());
  if (length <= 0) return false;
  for (const char character : std::string_view{block.data(), static_cast<std::size_t>(length)}) {
    character == '\n' ? on_line(std::exchange(unfinished, {})) : unfinished.push_back(character);
  }
  return true;
}

}  // namespace

StopSignals::StopSignals() : descriptor_{divert(signals_)}, interruption_{eventfd(0, EFD_CLOEXEC)} {}

StopSignals::~StopSignals() {
  close(descriptor_);
  close(interruption_);
}

void StopSignals::wait(const std::function<void(const std::string&)>& on_line) const {
  constexpr int nothing = -1;
  std::array<pollfd, 4> watched{{{descriptor_, POLLIN, 0},
                                 {interruption_, POLLIN, 0},
                                 {on_line ? nothing : STDOUT_FILENO, 0, 0},
                                 {on_line ? STDIN_FILENO : nothing, POLLIN, 0}}};
  auto& [signalled, interrupted, output, input] = watched;
  for (std::string unfinished; signalled.revents == 0 && interrupted.revents == 0 && output.revents == 0;) {
    if (poll(watched.data(), watched.size(), -1) <= 0 || input.revents == 0) continue;
    if (!read_input(unfinished, on_line)) input.fd = nothing;
  }
  for (signalfd_siginfo taken{}; read(descriptor_, &taken, sizeof taken) > 0;) {
  }
  pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
}

void StopSignals::interrupt() const { eventfd_write(interruption_, 1); }

}  // namespace ifmap::cli
