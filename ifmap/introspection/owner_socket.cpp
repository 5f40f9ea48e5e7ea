#include "ifmap/introspection/owner_socket.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/format.h>
#include <sys/file.h>

#include "base/http/unix_socket.hpp"
#include "ifmap/introspection/runtime_directories.hpp"

namespace ifmap_v1::introspection {
namespace {

namespace fs = std::filesystem;

fs::path make_socket_directory() {
  const fs::path runtime = own_service_directory().empty() ? login_directory() : own_service_directory();
  if (runtime.empty()) throw std::runtime_error{"neither RUNTIME_DIRECTORY nor XDG_RUNTIME_DIR is set"};
  // After `su`, for one, the variable still names the directory of the earlier user.
  if (sole_writer_of(runtime) != geteuid())
    throw std::runtime_error{runtime.string() + " is not a directory that only this user can write to"};
  fs::path directory = runtime / socket_directory_name;
  if (mkdir(directory.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    throw std::system_error{errno, std::generic_category(), "cannot make " + directory.string()};
  if (sole_user_of(directory, S_IRWXG | S_IRWXO) != geteuid())
    throw std::runtime_error{directory.string() + " is not a directory of this user with mode 0700"};
  return directory;
}

/// A socket that is bound and not yet listening looks like that of a killed daemon, so daemons take turns.
http::Descriptor lock_directory(const fs::path& directory) {
  http::Descriptor lock{open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (lock.number() < 0 || flock(lock.number(), LOCK_EX) != 0)
    throw std::system_error{errno, std::generic_category(), "cannot lock " + directory.string()};
  return lock;
}

std::optional<ino_t> inode_of(const fs::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? std::optional{status.st_ino} : std::nullopt;
}

}  // namespace

OwnerSocket::OwnerSocket(std::string_view name) {
  const fs::path directory = make_socket_directory();
  const http::Descriptor lock = lock_directory(directory);
  try {
    for (int number = 1; !descriptor_; ++number) {
      path_ =
          directory / (number == 1 ? fmt::format("{}.sock", name) : fmt::format("{}-{}.sock", name, number));
      if (fs::is_socket(path_) && !http::has_listener(path_)) fs::remove(path_);
      if (!inode_of(path_)) descriptor_.emplace(http::listen_at(path_));
    }
  } catch (const std::system_error& error) {
    throw std::runtime_error{path_.string() + ": " + error.what()};
  }
  inode_ = inode_of(path_);
}

OwnerSocket::~OwnerSocket() {
  // A logout empties the runtime directory, and another daemon may have taken the name since.
  if (inode_of(path_) == inode_) unlink(path_.c_str());
}

}  // namespace ifmap_v1::introspection
