#include "base/http/url.hpp"

#include <gtest/gtest.h>

namespace ifmap_v1::http {
namespace {

TEST(HostAndPort, IsReadAsInAUrl) {
  const auto parts = [](std::string_view text) {
    const HostAndPort parsed = HostAndPort::parse(text).value();
    return std::pair<std::string, int>{parsed.host, parsed.port};
  };
  EXPECT_EQ(parts("tor-1.example:6640"), (std::pair<std::string, int>{"tor-1.example", 6640}));
  EXPECT_EQ(parts("127.0.0.1:0"), (std::pair<std::string, int>{"127.0.0.1", 0}));
  EXPECT_EQ(parts("[2001:db8::1]:65535"), (std::pair<std::string, int>{"2001:db8::1", 65535}));
}

TEST(HostAndPort, NeedsBothAndNothingElse) {
  // The first is an address whose last group could be taken for a port.
  for (const char* text :
       {"2001:db8::1:8083", "8083", ":8083", "a:", "a:65536", "a:74000", "a:-1", "u@a:1", "a:1/", "[a:1"})
    EXPECT_FALSE(HostAndPort::parse(text)) << text;
}

}  // namespace
}  // namespace ifmap_v1::http
