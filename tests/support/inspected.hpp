#pragma once

#include <boost/json/parse.hpp>

#include "ifmap/introspection.hpp"
#include "ifmap/introspection/remote.hpp"
#include "tests/support/call.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {

/// A client of one mock, with introspection.
class Inspected : public testing::Test {
 protected:
  void sync_with(const Items& items) {
    fill(server, items, {"prod", 7});
    ASSERT_TRUE(client.reaches(State::synced, server));
  }

  void hold_with(std::size_t items_left) {
    server.withdraw_marker();
    server.restart(mock::generate(items_left));
    server.mark({"prod", 7});
    ASSERT_TRUE(client.reaches(State::held, server));
  }

  [[nodiscard]] http::Reply send(http::Request request) const {
    return std::get<http::Reply>(call(inspector.url(), std::move(request)));
  }
  [[nodiscard]] http::Reply get(const std::string& target) const { return send({"GET", target}); }
  [[nodiscard]] boost::json::value json_at(const http::Target& target) const {
    return boost::json::parse(get(target.to_string()).body);
  }

  /// Every element of every page.
  [[nodiscard]] std::vector<boost::json::value> all_at(http::Target target, std::string_view list) const {
    std::vector<boost::json::value> all;
    for (target.query["limit"] = "7";;) {
      const boost::json::value page = json_at(target);
      all.insert(all.end(), page.at(list).as_array().begin(), page.at(list).as_array().end());
      if (page.at("next").is_null()) return all;
      target.query["after"] = page.at("next").as_string().c_str();
    }
  }

  mock::Server server;
  WatchedClient client{options_for({&server})};
  introspection::Server inspector{*client.operator->(), {.release_token = "open-sesame"}};
  introspection::Remote remote{inspector.url()};
};

}  // namespace ifmap_v1::test
