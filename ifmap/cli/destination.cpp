#include "ifmap/cli/destination.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {

namespace fs = std::filesystem;

Destination::Destination(const fs::path& path, const std::stop_token& interruption)
    : path_{path == "-" ? "" : path} {
  if (path_.empty()) return;
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists && S_ISDIR(old.st_mode))
    throw std::invalid_argument{"cannot write " + path_.string() + ": it is a directory"};
  if (struct stat output{}; exists && fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == old.st_dev &&
                            output.st_ino == old.st_ino) {
    path_.clear();  // Such as /dev/stdout, which the shell may have opened for appending.
    return;
  }
  if (exists && !S_ISREG(old.st_mode)) return;  // A device or a pipe must not be replaced.
  require(exists || errno == ENOENT);
  // Nor a symbolic link, even one to a file that is yet to be made.
  for (replaced_ = path_; fs::is_symlink(replaced_);)
    replaced_ = replaced_.parent_path() / fs::read_symlink(replaced_);

  std::string name = replaced_.parent_path() / ("." + replaced_.filename().string() + ".XXXXXX");
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  require(descriptor_ >= 0);
  unfinished_ = name;
  mode_ = exists ? old.st_mode & ACCESSPERMS : S_IRUSR | S_IWUSR;
  // Only root may give a file away, but its owner may give it to one of their groups.
  if (exists && fchown(descriptor_, old.st_uid, old.st_gid) != 0) {
    const bool keeps_group = fchown(descriptor_, geteuid(), old.st_gid) == 0;
    log(LogLevel::warning, "cannot keep the " + std::string{keeps_group ? "owner" : "owner and group"} +
                               " of " + path_.string());
  }
  on_interruption_.emplace(interruption, [this] { discard(); });
}

Destination::~Destination() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  discard();
}

void Destination::write(const std::function<void(std::ostream&)>& produce) {
  std::ofstream file;
  if (!unfinished_.empty()) {
    // Opening for update does not make the file again if an interruption has removed it.
    file.open(unfinished_, std::ios::in | std::ios::out);
  } else if (!path_.empty()) {
    file.open(path_);
  }
  require(path_.empty() || file.is_open());
  std::ostream out{path_.empty() ? std::cout.rdbuf() : file.rdbuf()};
  out.exceptions(std::ios::badbit);
  try {
    produce(out);
    out.flush();
  } catch (const std::ios::failure&) {
    return require(errno == EPIPE && unfinished_.empty());
  }
  if (unfinished_.empty()) return;
  require(fchmod(descriptor_, mode_) == 0 && fsync(descriptor_) == 0 &&
          rename(unfinished_.c_str(), replaced_.c_str()) == 0);
  sync_directory();
}

/// Until then a power cut could bring the old file back.
void Destination::sync_directory() const {
  const int directory = open(fs::absolute(replaced_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (directory < 0) return;  // One may be allowed to write to a directory that one may not open.
  const bool is_synced = fsync(directory) == 0 || errno == EINVAL;  // Some file systems cannot.
  close(directory);
  require(is_synced);
}

void Destination::require(bool succeeded) const {
  const int cause = errno;
  if (!succeeded)
    throw std::system_error{cause, std::generic_category(),
                            "cannot write " + (path_.empty() ? "the output" : path_.string())};
}

void Destination::discard() const { unlink(unfinished_.c_str()); }

}  // namespace ifmap_v1::cli
