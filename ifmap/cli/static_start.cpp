// Only in the static build.

#include <algorithm>
#include <cerrno>
#include <random>
#include <span>

#include <nss.h>
#include <sys/random.h>
#include <unistd.h>

namespace {

/// Any other source in the host's nsswitch.conf is a module that was built for the host's own C library, and
/// would crash in ours. ZooKeeper's client looks up the user's name.
[[gnu::constructor]] void use_only_built_in_name_services() {
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
  __nss_configure_lookup("services", "files");
}

}  // namespace

/// In place of the C library's, which OpenSSL seeds from, and which fails before Linux 3.17.
extern "C" int getentropy(void* buffer, std::size_t length) {
  if (const ssize_t got = getrandom(buffer, length, 0); got >= 0 || errno != ENOSYS) return got >= 0 ? 0 : -1;
  try {
    std::random_device source{access("/dev/urandom", R_OK) == 0 ? "/dev/urandom" : "rdrand"};
    std::ranges::generate(std::span{static_cast<unsigned char*>(buffer), length},
                          [&] { return static_cast<unsigned char>(source()); });
    return 0;
  } catch (const std::exception&) {
    return -1;
  }
}
