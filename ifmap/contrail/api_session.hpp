#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ifmap/contrail/api_login.hpp"
#include "ifmap/contrail/api_object.hpp"
#include "ifmap/contrail/json_service.hpp"

namespace ifmap_v1::contrail {

/// The API cannot tell of one type or one object. Other requests may still succeed.
class Doubt : public Exception {
 public:
  explicit Doubt(const std::string& why) : Exception{{Cause::bad_reply, why}} {}
};

/// The requests that we make of one API server, one after the other. Each throws Doubt for a reply that is
/// not plainly an answer, and Exception if the server or the login is of no use at all.
class ApiSession {
 public:
  using Uuids = std::span<const std::string>;

  ApiSession(const http::Url& url, const http::Trust& trust, Duration timeout, ApiLogin& login,
             std::stop_token stop);

  std::vector<std::string> types();
  /// How many of these exist. No login is told less.
  std::size_t count(const std::string& type, Uuids uuids);
  std::size_t count_all(const std::string& type);
  /// Those of them that exist and that the login may see. `more_fields` are separated by commas.
  std::vector<ApiObject> read(const std::string& type, Uuids uuids, const std::string& more_fields = {});
  /// Every object of the type, with only its UUID and its name. In names, `+` and `%` come out mangled.
  /// `count` is what count_all() has just said.
  std::vector<ApiObject> list(const std::string& type, std::size_t count);
  /// Nothing if no object has this name.
  std::optional<std::string> uuid_of(const db::NodeId& node);

  /// Another cluster has the same built-in names, but other UUIDs, and would call all our objects gone.
  /// Returns false if none of the nodes is of a kind that tells.
  bool check_cluster(std::span<const db::NodeIdentity> nodes);

 private:
  http::Reply call(const std::string& path, const boost::json::value& body);
  /// What the reply has under the type's plural.
  boost::json::value collection(const std::string& type, boost::json::object request);
  std::size_t count_with(const std::string& type, boost::json::object request);
  std::vector<ApiObject> objects(const std::string& type, boost::json::object request);

  http::Url url_;
  JsonService service_;
  ApiLogin* login_;
  std::stop_token stop_;
};

/// For objects that are counted but not shown.
Doubt hidden_objects(const std::string& type);

}  // namespace ifmap_v1::contrail
