#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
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

  struct Listing {
    std::vector<ApiObject> objects;
    std::size_t hidden = 0;  ///< How many more it counts.
  };

  ApiSession(const http::Url& url, const http::Trust& trust, Duration timeout, ApiLogin& login,
             std::stop_token stop);

  [[nodiscard]] const http::Url& url() const { return url_; }

  std::vector<std::string> types();
  /// No login is told less.
  std::size_t count_all(const std::string& type);
  /// Those of them that exist, that the login may see, and that the API can read. `more_fields` are separated
  /// by commas.
  std::vector<ApiObject> read(const std::string& type, Uuids uuids, const std::string& more_fields = {});
  /// Every object of the type, with only its UUID and its name. In names, `+` and `%` come out mangled.
  /// `count` is what count_all() has just said.
  Listing list(const std::string& type, std::size_t count);
  /// For an object that exists, and that read() has left out.
  [[nodiscard]] Doubt why_not_shown(const std::string& type) const;
  /// Nothing if no object has this name.
  std::optional<std::string> uuid_of(const db::NodeId& node);

  /// Another cluster has the same built-in names, but other UUIDs, and would call all our objects gone.
  /// Returns false if none of the nodes is of a kind that tells.
  bool check_cluster(std::span<const db::NodeIdentity> nodes);

 private:
  http::Reply call(const std::string& path, const boost::json::value& body);
  http::Reply call_for(const std::string& type, boost::json::object request);
  std::size_t count(const std::string& type, boost::json::object request);

  http::Url url_;
  JsonService service_;
  ApiLogin* login_;
  std::stop_token stop_;
  std::map<std::string, std::string> unreadable_;  ///< By type: what it has answered for such an object.
  std::set<std::string> unreadable_uuids_;
};

/// For objects that are counted but not shown.
Doubt hidden_objects(const std::string& type);

/// A few objects that the API hides or cannot read must not hold up the rest. A login without the admin role
/// is shown far less.
inline bool is_negligible(std::size_t part, std::size_t whole) { return part <= 1 + (whole / 10); }

template <class Element, class Visit>
void in_portions(std::span<const Element> all, std::size_t most, Visit visit) {
  for (; !all.empty(); all = all.subspan(std::min(all.size(), most)))
    visit(all.first(std::min(all.size(), most)));
}

}  // namespace ifmap_v1::contrail
