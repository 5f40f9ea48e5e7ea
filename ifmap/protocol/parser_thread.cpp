#include "ifmap/protocol/parser_thread.hpp"

#include <utility>

namespace ifmap_v1::protocol {
namespace {

/// A few milliseconds of work, which is how long the scheduler may keep either thread waiting.
constexpr std::size_t queue_bytes = std::size_t{1} << 20U;
/// A buffer that has grown beyond this, for a huge item, is not kept.
constexpr std::size_t largest_spare = 4 * ItemSplitter::usual_size;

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
    EntryBatch batch = std::move(batches_.front());
    batches_.pop_front();
    batch_bytes_ -= batch.bytes();
    changed_.notify_one();
    lock.unlock();
    batch.deliver(on_entries_);
    lock.lock();
    spare_batches_.push_back(std::move(batch));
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
    lock.lock();
    window_bytes_ -= window.text.size();
    if (window.text.capacity() <= largest_spare) spare_windows_.push_back(std::move(window));
    if (window_bytes_ < queue_bytes / 2) changed_.notify_one();
  }
}

void ParserThread::collect(EntryBatch& batch) {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [this] { return batch_bytes_ < queue_bytes || is_abandoned_; });
  EntryBatch full = std::exchange(batch, spare_or_new(spare_batches_));
  if (is_abandoned_) return;
  batch_bytes_ += full.bytes();
  batches_.push_back(std::move(full));
  lock.unlock();
  changed_.notify_one();
}

}  // namespace ifmap_v1::protocol
