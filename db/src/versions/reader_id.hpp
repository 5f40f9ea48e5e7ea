#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::db {

/// Says whose views share one state: those of a thread, or of one callback on it. Unlike a std::thread::id it
/// is never used again, so no thread inherits the views of one that has ended.
using ReaderId = std::uint64_t;

inline ReaderId new_reader() {
  static std::atomic<ReaderId> last = 0;
  return ++last;
}

inline ReaderId& current_reader() {
  thread_local ReaderId reader = new_reader();
  return reader;
}

/// While it lives, this thread's new views do not join those that it has open. A callback needs that, or it
/// could be told of a node that its own view does not have yet.
class FreshReader {
 public:
  FreshReader() = default;
  FreshReader(const FreshReader&) = delete;
  FreshReader& operator=(const FreshReader&) = delete;
  ~FreshReader() { current_reader() = outer_; }

 private:
  ReaderId outer_ = std::exchange(current_reader(), new_reader());
};

}  // namespace ifmap_v1::db
