#include "ifmap/program/signals.hpp"

#include <array>
#include <atomic>
#include <thread>
#include <tuple>
#include <utility>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

namespace ifmap_v1::cli {
namespace {

constexpr int nothing = -1;

std::atomic<int> interrupted_by = 0;

void block_stop_signals(sigset_t& signals) {
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

int divert(sigset_t& signals) {
  block_stop_signals(signals);
  // A job in the background is stopped when it reads the terminal. This makes the read fail instead.
  std::ignore = signal(SIGTTIN, SIG_IGN);
  return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

/// Returns false at the end of the input.
bool read_input(std::string& unfinished, const std::function<void(const std::string&)>& on_line) {
  std::array<char, 4096> block{};
  const ssize_t length = read(STDIN_FILENO, block.data(), block.size());
  if (length <= 0) return false;
  for (const char character : std::string_view{block.data(), static_cast<std::size_t>(length)}) {
    if (character == '\n') {
      on_line(std::exchange(unfinished, {}));
    } else {
      unfinished.push_back(character);
    }
  }
  return true;
}

}  // namespace

std::stop_token watch_for_interruption() {
  sigset_t signals{};
  block_stop_signals(signals);
  const std::stop_source source;
  std::thread{[signals, source] {
    int number = 0;
    sigwait(&signals, &number);
    interrupted_by = number;
    source.request_stop();
    std::this_thread::sleep_for(
        std::chrono::milliseconds{300});  // For the servers to hear that we are leaving.
    die_if_interrupted();
  }}.detach();
  return source.get_token();
}

void die_if_interrupted() {
  if (interrupted_by == 0) return;
  std::ignore = signal(interrupted_by, SIG_DFL);
  sigset_t none{};
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::ignore = raise(interrupted_by);
}

StopSignals::StopSignals() : descriptor_{divert(signals_)}, interruption_{eventfd(0, EFD_CLOEXEC)} {}

StopSignals::~StopSignals() {
  close(descriptor_);
  close(interruption_);
}

void StopSignals::wait(const std::function<void(const std::string&)>& on_line) const {
  wait_for(on_line ? nothing : STDOUT_FILENO, on_line);
}

void StopSignals::wait_even_without_a_reader() const { wait_for(nothing, {}); }

void StopSignals::wait_for(int output_descriptor,
                           const std::function<void(const std::string&)>& on_line) const {
  std::array<pollfd, 4> watched{{{descriptor_, POLLIN, 0},
                                 {interruption_, POLLIN, 0},
                                 {output_descriptor, 0, 0},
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

}  // namespace ifmap_v1::cli
