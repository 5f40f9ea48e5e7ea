#pragma once

#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::http {

/// Closes a descriptor, unless it has been released. A negative number is none.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{other.release()} {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// Asio leaves this undone, and a socket that a child process has inherited stays open when we close it.
inline void keep_from_children(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

}  // namespace ifmap_v1::http
