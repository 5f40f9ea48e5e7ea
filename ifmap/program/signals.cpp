#include "ifmap/program/signals.hpp"

#include <array>
#include <atomic>
#include <thread>
#include <tuple>
#include <utility>

#include <poll.h>
#include <signal.h>  // NOLINT(*-deprecated-headers): sigset_t is POSIX, not C++
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {
namespace {

constexpr int nothing = -1;

std::atomic<int> interrupted_by = 0;

/// `how` is SIG_BLOCK or SIG_UNBLOCK. Returns the signals as a set.
sigset_t mask(int how, std::initializer_list<int> numbers) {
  sigset_t signals{};
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  pthread_sigmask(how, &signals, nullptr);
  return signals;
}

int divert_signals() {
  const sigset_t signals = mask(SIG_BLOCK, {SIGINT, SIGTERM, SIGHUP});
  // A job in the background is stopped when it reads the terminal. This makes the read fail instead.
  std::ignore = signal(SIGTTIN, SIG_IGN);
  return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

/// The main thread may be stuck, as in a write to a full pipe. A signal that it has not taken after a moment
/// is let through, and ends the process.
void end_if_a_signal_is_ignored() {
  const sigset_t signals = mask(SIG_BLOCK, {SIGINT, SIGTERM});
  pollfd pending{signalfd(-1, &signals, SFD_CLOEXEC), POLLIN, 0};
  while (poll(&pending, 1, -1) <= 0) {
  }
  std::this_thread::sleep_for(std::chrono::seconds{2});
  mask(SIG_UNBLOCK, {SIGINT, SIGTERM});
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
  const sigset_t signals = mask(SIG_BLOCK, {SIGINT, SIGTERM});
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

StopSignals::StopSignals() : descriptor_{divert_signals()}, interruption_{eventfd(0, EFD_CLOEXEC)} {
  may_drop_lines() = true;
  std::thread{end_if_a_signal_is_ignored}.detach();
}

StopSignals::~StopSignals() {
  close(descriptor_);
  close(interruption_);
}

void StopSignals::wait(const Duties& duties) const {
  if (!duties.on_hangup) mask(SIG_UNBLOCK, {SIGHUP});
  std::array<pollfd, 4> watched{{{descriptor_, POLLIN, 0},
                                 {interruption_, POLLIN, 0},
                                 {duties.needs_a_reader ? STDOUT_FILENO : nothing, 0, 0},
                                 {duties.on_line ? STDIN_FILENO : nothing, POLLIN, 0}}};
  auto& [signalled, interrupted, output, input] = watched;
  const int patience = duties.on_tick ? static_cast<int>(duties.tick_interval.count()) : -1;
  for (std::string unfinished; !take_signals(duties) && interrupted.revents == 0 && output.revents == 0;) {
    if (duties.on_tick) duties.on_tick();
    if (poll(watched.data(), watched.size(), patience) <= 0 || input.revents == 0) continue;
    if (!read_input(unfinished, duties.on_line)) input.fd = nothing;
  }
  mask(SIG_UNBLOCK, {SIGINT, SIGTERM});
}

bool StopSignals::take_signals(const Duties& duties) const {
  bool is_the_end = false;
  for (signalfd_siginfo taken{}; read(descriptor_, &taken, sizeof taken) > 0;) {
    if (taken.ssi_signo == SIGHUP && duties.on_hangup) {
      duties.on_hangup();
    } else {
      is_the_end = true;
    }
  }
  return is_the_end;
}

void StopSignals::interrupt() const { eventfd_write(interruption_, 1); }

}  // namespace ifmap_v1::cli
