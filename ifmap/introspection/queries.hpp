#pragma once

#include <stdexcept>

#include <boost/json/object.hpp>

#include "base/http/url.hpp"
#include "ifmap/client.hpp"

// The routes under /graph, and /deletes. Each gives one page, and throws Refusal.
namespace ifmap_v1::introspection {

class Refusal : public std::runtime_error {
 public:
  Refusal(unsigned status, const std::string& why) : std::runtime_error{why}, status_{status} {}
  [[nodiscard]] unsigned status() const { return status_; }

 private:
  unsigned status_;
};

boost::json::object query_types(const db::View& view);
boost::json::object query_nodes(const db::View& view, const http::Target& target);
boost::json::object query_node(const db::View& view, const http::Target& target);
boost::json::object query_links(const db::View& view, const http::Target& target);
boost::json::object query_deletes(const Client& client, const http::Target& target);

}  // namespace ifmap_v1::introspection
