// Only in the static build.

#include <nss.h>

namespace {

/// Any other source in the host's nsswitch.conf is a module that was built for the host's own C library, and
/// would crash in ours. ZooKeeper's client looks up the user's name.
[[gnu::constructor]] void use_only_built_in_name_services() {
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
  __nss_configure_lookup("services", "files");
}

}  // namespace
