#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "ifmap/protocol/window_reader.hpp"

namespace ifmap_v1::protocol {

/// Runs a WindowReader on a second thread, while its caller decrypts and stages:
///
///     send() -> windows -> reader -> batches -> on_entries
///
/// Both queues are bounded. `on_entries` runs only inside send() and finish(), so the caller needs no lock,
/// and it only ever waits for the parser. What the parser throws is thrown from those two.
class ParserThread {
 public:
  ParserThread(WindowReader& reader, OnEntries on_entries);
  ParserThread(const ParserThread&) = delete;
  ParserThread& operator=(const ParserThread&) = delete;
  ~ParserThread() { abandon(); }

  /// Leaves a used buffer in `window`. False once the reader has found a fault.
  bool send(Window& window);
  /// Returns when all that was sent has been read and delivered.
  void finish();
  /// Ends the thread, and drops what is queued.
  void abandon();

  /// For the reader's batches, on its own thread. Leaves an empty one in `batch`.
  void collect(EntryBatch& batch);

 private:
  template <class Condition>
  void deliver_until(std::unique_lock<std::mutex>& lock, Condition is_met);
  void run(WindowReader& reader);
  void parse(WindowReader& reader);

  OnEntries on_entries_;

  std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable changed_;
  std::deque<Window> windows_;
  std::size_t window_bytes_ = 0;
  std::deque<EntryBatch> batches_;
  std::size_t batch_bytes_ = 0;
  std::vector<Window> spare_windows_;
  std::vector<EntryBatch> spare_batches_;
  bool input_has_ended_ = false;
  bool parser_has_ended_ = false;
  std::exception_ptr thrown_;
  bool is_abandoned_ = false;
  std::thread thread_;
};

}  // namespace ifmap_v1::protocol
