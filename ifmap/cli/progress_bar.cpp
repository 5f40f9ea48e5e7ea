#include "ifmap/cli/progress_bar.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {
namespace {

/// A line that wraps could not be drawn over.
void replace_line(const std::string& text) {
  winsize window{};
  const std::size_t width =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
  std::ignore = std::fputs(("\r" + text.substr(0, width - 1) + "\x1b[K\r").c_str(), stderr);
}

double megabytes(std::uint64_t bytes) { return static_cast<double>(bytes) / 1e6; }

}  // namespace

ProgressBar::ProgressBar() : is_wanted_{isatty(STDERR_FILENO) == 1 && least_logged() == LogLevel::info} {}

void ProgressBar::clear() {
  if (std::exchange(is_drawn_, false)) replace_line({});
}

OnProgress ProgressBar::listener() {
  return is_wanted_ ? OnProgress{std::bind_front(&ProgressBar::draw, this)} : OnProgress{};
}

void ProgressBar::draw(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  // The rate counts from the start of this reply or file.
  if (progress.bytes == 0 || progress.bytes < last_bytes_) started_ = now;
  last_bytes_ = progress.bytes;
  if (now < drawn_at_ + std::chrono::milliseconds{90}) return;
  drawn_at_ = now;
  is_drawn_ = true;

  std::string bar;
  if (const std::uint64_t total = progress.total_bytes.value_or(0); total > 0) {
    constexpr std::size_t cells = 20;
    bar = fmt::format("[{:-<{}}] ", std::string(std::min(progress.bytes, total) * cells / total, '#'), cells);
  }
  const double seconds = std::max(std::chrono::duration<double>{now - started_}.count(), 0.001);
  replace_line(fmt::format("{}{:.1f} MB, {} items, {:.1f} MB/s", bar, megabytes(progress.bytes),
                           progress.items, megabytes(progress.bytes) / seconds));
}

}  // namespace ifmap_v1::cli
