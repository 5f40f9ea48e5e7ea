#include "base/rotating.hpp"

#include <algorithm>
#include <fstream>
#include <mutex>
#include <set>
#include <stdexcept>

#include "base/escape.hpp"

namespace ifmap_v1 {
namespace {

/// A hash of the file's bytes. Its time of change would miss a second write within one tick of the clock.
std::size_t fingerprint_of(const std::filesystem::path& path) {
  constexpr std::size_t most_blocks = 64;
  std::ifstream file{path, std::ios::binary};
  std::string block(std::size_t{64} * 1024, '\0');
  std::size_t hash = file ? 1 : 0;
  for (std::size_t count = 0; count < most_blocks && file; ++count) {
    const auto size = static_cast<std::size_t>(file.read(block.data(), std::ssize(block)).gcount());
    hash = (31 * hash) + std::hash<std::string_view>{}(std::string_view{block}.substr(0, size));
  }
  return hash;
}

}  // namespace

bool can_be_read_again(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

std::string names_of(const Paths& paths) {
  std::string names;
  for (const std::filesystem::path& path : paths) {
    if (!path.empty()) names += (names.empty() ? "" : ", ") + path.string();
  }
  return names;
}

class RotatingFiles::State {
 public:
  State(Paths paths, std::function<std::any()> read) : paths_{std::move(paths)}, read_{std::move(read)} {
    std::erase(paths_, std::filesystem::path{});
    if (!std::ranges::all_of(paths_, can_be_read_again)) paths_.clear();
    // Before reading, so that a write in between is noticed the next time.
    in_use_ = fingerprints();
    contents_ = read_();
  }

  [[nodiscard]] bool can_change() const { return !paths_.empty(); }

  std::any current() {
    const std::lock_guard lock{mutex_};
    look();
    return contents_;
  }

  std::optional<FileNews> check(bool repeats) {
    const std::lock_guard lock{mutex_};
    look();
    if (!std::exchange(has_news_, false) && !repeats) return std::nullopt;
    if (problem_.empty()) return FileNews{false, "has read " + printable(names_of(paths_)) + " again"};
    return FileNews{true, printable(problem_) + "; what was read before stays in use"};
  }

  /// All in this process that can change, after adding `another` if it is given.
  static std::vector<std::weak_ptr<State>> all(const std::shared_ptr<State>& another = {}) {
    static std::mutex mutex;
    static std::vector<std::weak_ptr<State>> states;
    const std::lock_guard lock{mutex};
    std::erase_if(states, [](const std::weak_ptr<State>& state) { return state.expired(); });
    if (another) states.push_back(another);
    return states;
  }

 private:
  void look() {
    std::string problem;
    try {
      if (std::vector<std::size_t> now = fingerprints(); now != in_use_) {
        contents_ = read_();
        in_use_ = std::move(now);
        has_news_ = true;
      }
    } catch (const std::invalid_argument& error) {
      problem = error.what();
    }
    if (std::exchange(problem_, problem) != problem) has_news_ = true;
  }

  [[nodiscard]] std::vector<std::size_t> fingerprints() const {
    std::vector<std::size_t> all;
    for (const std::filesystem::path& path : paths_) {
      // Opening a pipe that has taken its place might wait for ever.
      if (!can_be_read_again(path)) throw std::invalid_argument{"cannot find the file " + path.string()};
      all.push_back(fingerprint_of(path));
    }
    return all;
  }

  Paths paths_;
  std::function<std::any()> read_;

  std::mutex mutex_;
  std::any contents_;
  std::vector<std::size_t> in_use_;  ///< The fingerprints of the files that the contents are from.
  std::string problem_;
  bool has_news_ = false;
};

RotatingFiles::RotatingFiles(Paths paths, std::function<std::any()> read)
    : state_{std::make_shared<State>(std::move(paths), std::move(read))} {
  if (state_->can_change()) State::all(state_);
}

std::any RotatingFiles::current() const { return state_->current(); }
std::optional<FileNews> RotatingFiles::check() const { return state_->check(false); }

std::vector<FileNews> RotatingFiles::check_all(bool repeats) {
  std::set<FileNews> all_news;  // One file of authorities may serve several kinds of connection.
  for (const std::weak_ptr<State>& each : State::all()) {
    const std::shared_ptr<State> state = each.lock();
    if (const std::optional<FileNews> news = state ? state->check(repeats) : std::nullopt)
      all_news.insert(*news);
  }
  return {all_news.begin(), all_news.end()};
}

}  // namespace ifmap_v1
