#include "ifmap/cli/file_watch.hpp"

#include <utility>

#include <sys/stat.h>

#include "base/escape.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {

FileWatch::Version FileWatch::version() const {
  struct stat file{};
  stat(path_.c_str(), &file);
  return {file.st_dev, file.st_ino, file.st_size,
          std::chrono::seconds{file.st_ctim.tv_sec} + std::chrono::nanoseconds{file.st_ctim.tv_nsec}};
}

void FileWatch::look(const std::function<Snapshot()>& read, const std::function<void(const Snapshot&)>& use) {
  const Version before = version();
  const TimePoint began = Clock::now();
  if (before == used_ || (before == failed_ && began < retry_at_)) return;
  try {
    const Snapshot file = read();
    // A file that is renamed over it leaves ours whole. One that is written in place may be half of each.
    if (const Version after = version(); after.inode == before.inode && after != before)
      throw std::runtime_error{printable(path_.string()) + " was written while it was being read"};
    use(file);
    used_ = before;
    failed_.reset();
    failures_ = 0;
    last_problem_.clear();
  } catch (const std::exception& error) {
    on_failure(before, error.what(), Clock::now() - began);
  }
}

void FileWatch::on_failure(const Version& version, const std::string& problem, Duration took) {
  const bool has_lasted = std::exchange(failed_, version) == version;
  // A large file that stays broken must not take all our time.
  retry_at_ =
      Clock::now() + (has_lasted ? std::max<Duration>(std::chrono::seconds{1}, 9 * took) : Duration{});
  constexpr std::size_t too_many_in_a_row = 10;
  if ((++failures_ == too_many_in_a_row || has_lasted) && std::exchange(last_problem_, problem) != problem)
    log(LogLevel::warning, problem + "; the last good file stays published");
}

}  // namespace ifmap_v1::cli
