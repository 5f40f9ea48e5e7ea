#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "ifmap/client.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/mock/server.hpp"

namespace ifmap_v1::test {

/// What the manual's examples leave to the reader: a server, and the names that they use without declaring.
class ManualExample : public testing::Test {
 protected:
  ManualExample() {
    mock_server.publish(mock::generate(300));
    mock_server.publish(
        std::vector<db::Item>{{config_root(), parse_node("bgp-router:a"), contrail_metadata("has")}});
    mock_server.mark({"prod", 0});
  }

  template <class... Values>
  void use(const Values&... /*values*/) {
    ++uses;
  }

  mock::Server mock_server;
  std::string url = mock_server.url();
  Tls tls{.pins = {mock_server.certificate().pin}};
  std::string secret = "secret";
  ClientOptions options{.servers = {url}, .user = "reader", .password = secret, .tls = tls};
  int uses = 0;
};

/// An address that a mock has just given up, for a service that the example need not reach.
inline std::string unused_address() {
  return mock::Server{}.url().substr(std::string_view{"https://"}.size());
}

}  // namespace ifmap_v1::test
