#include "tests/support/fake_dns.hpp"

#include <map>

#include <dlfcn.h>
#include <netdb.h>

#include "tests/support/observed.hpp"

namespace ifmap_v1::test {
namespace {

using Zone = std::map<std::string, std::vector<std::string>>;

/// Never freed: a lookup's thread may outlive main().
Observed<Zone>& zone() {
  static auto* const names = new Observed<Zone>;
  return *names;
}

}  // namespace

void set_dns(const std::string& name, std::vector<std::string> addresses) {
  zone().change([&](Zone& names) { names[name] = std::move(addresses); });
}

}  // namespace ifmap_v1::test

// It stands before the C library's, whose parameters have reserved names.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* hints, addrinfo** found) {
  // A sanitizer must see the call, or it reports races inside the C library.
  void* const wrapped = dlsym(RTLD_DEFAULT, "__interceptor_getaddrinfo");
  auto* const real = reinterpret_cast<decltype(&getaddrinfo)>(
      wrapped != nullptr ? wrapped : dlsym(RTLD_NEXT, "getaddrinfo"));
  if (name == nullptr || !std::string_view{name}.ends_with(".test")) return real(name, service, hints, found);
  *found = nullptr;
  addrinfo** end = found;
  ifmap_v1::test::Zone names = ifmap_v1::test::zone().get();
  for (const std::string& address : names[name]) {
    if (real(address.c_str(), service, hints, end) != 0) *end = nullptr;
    while (*end != nullptr) end = &(*end)->ai_next;
  }
  return *found == nullptr ? EAI_AGAIN : 0;
}
