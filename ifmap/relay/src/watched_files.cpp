#include "ifmap/relay/src/watched_files.hpp"

#include <stdexcept>
#include <utility>

#include "base/escape.hpp"
#include "base/text_file.hpp"

namespace ifmap_v1::relay {
namespace {

std::string text_of(const std::filesystem::path& path) {
  if (path.empty()) return {};
  // To the reader "-" is standard input.
  Result<std::string> text = read_small_text(path == "-" ? "./-" : path);
  if (!text) throw std::invalid_argument{"cannot read " + path.string() + ": " + text.error().message};
  // An empty file of authorities must not pass for none, which would let everyone in.
  if (text->empty()) throw std::invalid_argument{path.string() + " is empty"};
  return std::move(text).value();
}

}  // namespace

WatchedFiles::WatchedFiles(std::vector<std::filesystem::path> paths, std::function<void(const Texts&)> use,
                           Journal& journal)
    : paths_{std::move(paths)}, use_{std::move(use)}, journal_{&journal} {
  load();
}

void WatchedFiles::check() {
  try {
    load();
    problem_.clear();
  } catch (const std::invalid_argument& error) {
    if (std::exchange(problem_, error.what()) != error.what())
      journal_->log(LogLevel::warning, printable(problem_) + "; what was read before stays in use");
  }
}

void WatchedFiles::load() {
  Texts texts;
  texts.reserve(paths_.size());
  for (const std::filesystem::path& path : paths_) texts.push_back(text_of(path));
  if (texts == in_use_) return;
  try {
    use_(texts);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument{"cannot use " + names() + ": " + error.what()};
  }
  if (!std::exchange(in_use_, std::move(texts)).empty())
    journal_->log(LogLevel::info, "has read " + printable(names()) + " again");
}

std::string WatchedFiles::names() const {
  std::string names;
  for (const std::filesystem::path& path : paths_) {
    if (!path.empty()) names += (names.empty() ? "" : ", ") + path.string();
  }
  return names;
}

}  // namespace ifmap_v1::relay
