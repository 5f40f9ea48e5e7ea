#include "ifmap/protocol/parser_thread.hpp"

#include <utility>

#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::protocol {
namespace {

/// A few milliseconds of work, which is how long the scheduler may keep either thread waiting.
constexpr std::size_t queue_bytes = std::size_t{4} << 20U;
constexpr std::size_t batch_size = std::size_t{128} * 1024;
constexpr std::size_t group_size = 24;
/// A buffer that has grown beyond this, for a huge item, is not kept.
constexpr std::size_t largest_spare = 2 * batch_size;

template <class Thing>
Thing spare_or_new(std::vector<Thing>& spares) {
  if (spares.empty()) return {};
  Thing thing = std::move(spares.back());
  spares.pop_back();
  return thing;
}

}  // namespace

ParserThread::ParserThread(WindowReader& reader, OnEntries on_entries)
    : on_entries_{std::move(on_entries)}, thread_{[this, &reader] { run(reader); }} {}

void ParserThread::abandon() {
  {
    const std::lock_guard lock{mutex_};
    is_abandoned_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

bool ParserThread::send(Window& window) {
  std::unique_lock lock{mutex_};
  window_bytes_ += window.text.size();
  windows_.push_back(std::exchange(window, spare_or_new(spare_windows_)));
  changed_.notify_one();
  deliver_until(lock, [this] { return window_bytes_ < queue_bytes || parser_has_ended_; });
  return !parser_has_ended_;
}

void ParserThread::finish() {
  std::unique_lock lock{mutex_};
  input_has_ended_ = true;
  changed_.notify_one();
  deliver_until(lock, [this] { return parser_has_ended_; });
}

template <class Condition>
void ParserThread::deliver_until(std::unique_lock<std::mutex>& lock, Condition is_met) {
  for (;;) {
    changed_.wait(lock, [&] { return !batches_.empty() || is_met(); });
    if (thrown_) std::rethrow_exception(thrown_);
    if (batches_.empty()) return;
    Batch batch = std::move(batches_.front());
    batches_.pop_front();
    batch_bytes_ -= batch.bytes;
    changed_.notify_one();
    lock.unlock();
    for (std::size_t first = 0; first < batch.count; first += group_size)
      on_entries_(std::span{batch.entries}.subspan(first, std::min(group_size, batch.count - first)));
    lock.lock();
    if (batch.bytes <= largest_spare) spare_batches_.push_back({std::move(batch.entries)});
  }
}

void ParserThread::run(WindowReader& reader) {
  std::exception_ptr thrown;
  try {
    parse(reader);
  } catch (...) {
    thrown = std::current_exception();
  }
  const std::lock_guard lock{mutex_};
  thrown_ = std::move(thrown);
  parser_has_ended_ = true;
  changed_.notify_one();
}

void ParserThread::parse(WindowReader& reader) {
  std::unique_lock lock{mutex_};
  for (bool is_sound = true; is_sound;) {
    changed_.wait(lock, [this] { return !windows_.empty() || input_has_ended_ || is_abandoned_; });
    if (windows_.empty() || is_abandoned_) break;
    Window window = std::move(windows_.front());
    windows_.pop_front();
    lock.unlock();
    is_sound = reader.read(window);
    send_batch();
    lock.lock();
    window_bytes_ -= window.text.size();
    if (window.text.capacity() <= largest_spare) spare_windows_.push_back(std::move(window));
    if (window_bytes_ < queue_bytes / 2) changed_.notify_one();
  }
}

void ParserThread::collect(const Entry& entry) {
  if (batch_.count == batch_.entries.size()) batch_.entries.emplace_back();
  batch_.entries[batch_.count++] = entry;
  batch_.bytes += sizeof entry + size_of(entry);
  if (batch_.bytes >= batch_size) send_batch();
}

void ParserThread::send_batch() {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [this] { return batch_bytes_ < queue_bytes || is_abandoned_; });
  Batch full = std::exchange(batch_, spare_or_new(spare_batches_));
  if (is_abandoned_) return;
  batch_bytes_ += full.bytes;
  batches_.push_back(std::move(full));
  lock.unlock();
  changed_.notify_one();
}

}  // namespace ifmap_v1::protocol
