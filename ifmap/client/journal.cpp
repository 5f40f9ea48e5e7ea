#include "ifmap/client/journal.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace ifmap_v1::client {
namespace {

/// As many as can be read.
std::string bytes_in(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream{path, std::ios::binary}.rdbuf();
  return std::move(bytes).str();
}

std::string boot_id() { return bytes_in("/proc/sys/kernel/random/boot_id"); }

bool has_lost_nothing(const JournalHeader& header, bool ends_in_a_part) {
  if (header.state == JournalHeader::closed) return !ends_in_a_part;
  return !header.state.empty() && header.state == boot_id();
}

}  // namespace

Journal::Replayed Journal::replay(const Save& save, db::Stage& stage, sync::Provenance& provenance) {
  std::error_code ignored;
  replayed_version_ = std::filesystem::last_write_time(path_, ignored);
  const std::string bytes = bytes_in(path_);
  Replayed replayed{save.commit};
  std::vector<sync::Provenance> commits;
  std::optional<Marker> unrecorded_marker;
  try {
    const JournalHeader header = read_header(bytes);
    bool goes_on = !header.follows.empty() && (header.follows == save.id || header.follows == save.previous);
    std::string_view rest = std::string_view{bytes}.substr(std::min(bytes.size(), JournalHeader::size));
    unrecorded_marker = header.marker;
    while (std::optional<JournalRecord> record = take_record(rest)) {
      const auto [previous_record, previous_commit, commit] = record->numbers;
      if (goes_on && commit <= replayed.commit) continue;
      goes_on = goes_on && previous_record <= replayed.commit && replayed.commit <= previous_commit;
      if (!goes_on && !header.marker) unrecorded_marker = record->provenance.marker;
      if (!goes_on) continue;
      record->apply_to(stage);
      commits.push_back(std::move(record->provenance));
      replayed = {commit, replayed_version_};
    }
    size_ = bytes.size() - rest.size();
    // One that cannot be written could not have been marked as behind.
    const bool is_sound =
        bytes.size() == std::filesystem::file_size(path_, ignored) && access(path_.c_str(), W_OK) == 0;
    if (goes_on && is_sound && has_lost_nothing(header, !rest.empty())) follows_ = header.follows;
  } catch (const std::invalid_argument&) {
    follows_.clear();  // The records before the damage still count.
  }
  bring_up_to_date(provenance, std::move(commits));
  if (!follows_.empty()) return replayed;

  provenance.may_be_behind = true;
  const bool is_known_to_be_further =
      provenance.position && sync::is_ahead(provenance.position->marker, unrecorded_marker);
  if (unrecorded_marker && unrecorded_marker->generation && !is_known_to_be_further)
    provenance.position = {*unrecorded_marker};
  return replayed;
}

bool Journal::is_whole() const {
  const std::lock_guard lock{mutex_};
  return !follows_.empty();
}

void Journal::claim() {
  const std::lock_guard lock{mutex_};
  try {
    open();
  } catch (const std::system_error& error) {
    if (std::error_code ignored; !file_ && std::filesystem::exists(path_, ignored))
      throw std::invalid_argument{fmt::format("cannot use {}: {}", path_.string(), cause_of(error))};
    fall_behind(std::nullopt);
  }
}

void Journal::open() {
  if (file_) return;
  OpenFile file{path_, O_WRONLY | O_CREAT};
  if (!file.try_lock()) throw std::system_error{std::make_error_code(std::errc::device_or_resource_busy)};
  file_.emplace(std::move(file));
  // Another process may have had it since the replay.
  if (std::filesystem::last_write_time(path_) != replayed_version_) follows_.clear();
  if (follows_.empty()) return;
  file_->cut_to(size_);
  file_->write_at(0, bytes_of({follows_, boot_id()}));
  file_->sync();
}

Result<> Journal::record(std::string_view bytes, const std::optional<Marker>& marker) {
  const std::lock_guard lock{mutex_};
  if (recorded_during_the_save_) recorded_during_the_save_->append(bytes);
  try {
    open();
    if (follows_.empty()) {
      fall_behind(marker);
    } else {
      file_.value().write_at(size_, bytes);
      size_ += bytes.size();
    }
    return {};
  } catch (const std::system_error& error) {
    fall_behind(marker);
    return Error{Cause::bad_input, fmt::format("cannot write {}: {}", path_.string(), cause_of(error))};
  }
}

void Journal::fall_behind(const std::optional<Marker>& marker) {
  if (!follows_.empty()) followed_ = std::exchange(follows_, {});
  if (!file_) return;
  try {
    file_->write_at(0, bytes_of({followed_, std::string{JournalHeader::behind}, marker}));
  } catch (const std::system_error&) {
    unlink(path_.c_str());  // A cache without a journal is behind too.
    file_.reset();
  }
}

std::string Journal::begin_save() {
  const std::lock_guard lock{mutex_};
  open();
  recorded_during_the_save_.emplace();
  return follows_;
}

void Journal::end_save(const Save& save) {
  const std::lock_guard lock{mutex_};
  const std::string bytes =
      bytes_of({save.id, boot_id()}) + std::exchange(recorded_during_the_save_, std::nullopt).value();
  const std::filesystem::path fresh = path_.string() + ".new";
  OpenFile file{fresh, O_WRONLY | O_CREAT | O_TRUNC};
  file.write_at(0, bytes);
  std::ignore = file.try_lock();
  std::string id = save.id;  // Nothing may fail after the rename.
  std::filesystem::rename(fresh, path_);
  file_.emplace(std::move(file));
  follows_ = std::move(id);
  size_ = bytes.size();
}

void Journal::abandon_save() {
  const std::lock_guard lock{mutex_};
  recorded_during_the_save_.reset();
}

void Journal::close() {
  const std::lock_guard lock{mutex_};
  const std::optional<OpenFile> file = std::move(file_);
  file_.reset();
  if (!file || follows_.empty()) return;
  try {
    file->sync();
    file->write_at(0, bytes_of({follows_, std::string{JournalHeader::closed}}));
  } catch (const std::exception&) {
    return;  // It then counts as behind after the next boot.
  }
}

}  // namespace ifmap_v1::client
