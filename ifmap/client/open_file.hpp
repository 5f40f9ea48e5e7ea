#pragma once

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <sys/file.h>

#include "base/http/descriptor.hpp"

namespace ifmap_v1::client {

inline void require(bool succeeded) {
  if (!succeeded) throw std::system_error{errno, std::generic_category()};
}

inline std::string cause_of(const std::system_error& error) {
  return error.code() == std::errc::device_or_resource_busy ? "another process is using it"
                                                            : error.code().message();
}

/// A write past the limit on file sizes then fails like one to a full disk, and does not end the process.
inline void block_file_size_signal() {
  thread_local bool is_blocked = false;
  if (std::exchange(is_blocked, true)) return;
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

/// For what streams cannot do. A new file is for its owner alone. Each member throws std::system_error.
class OpenFile {
 public:
  OpenFile(const std::filesystem::path& path, int flags)
      : descriptor_{open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)} {
    if (descriptor_.number() < 0) throw std::system_error{errno, std::generic_category()};
  }

  /// False if another process has the lock.
  [[nodiscard]] bool try_lock() const {
    if (flock(descriptor_.number(), LOCK_EX | LOCK_NB) == 0) return true;
    require(errno == EWOULDBLOCK);
    return false;
  }
  void write_at(std::size_t offset, std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t written =
          pwrite(descriptor_.number(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      require(written > 0);
      done += static_cast<std::size_t>(written);
    }
  }
  void cut_to(std::size_t size) const {
    require(ftruncate(descriptor_.number(), static_cast<off_t>(size)) == 0);
  }
  void sync() const { require(fsync(descriptor_.number()) == 0); }

 private:
  http::Descriptor descriptor_;
};

}  // namespace ifmap_v1::client
