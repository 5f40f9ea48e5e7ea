#include "ifmap/contrail/api_session.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/value_from.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/json_fields.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::contrail {
namespace {

/// A request stops the API server, and its embedded IF-MAP server, for about 0.15 s at this size.
constexpr std::size_t most_uuids = 1000;

/// Each costs some twenty requests to single out.
constexpr std::size_t most_unreadable_objects = 10;

std::string comma_separated(ApiSession::Uuids uuids) { return fmt::to_string(fmt::join(uuids, ",")); }

/// One object spoils the whole listing: one with a colon in a map's key, or one that has only just been
/// deleted.
bool is_spoilt(const http::Reply& reply) {
  return reply.status == 500 || (reply.status == 404 && reply.body.starts_with("Unknown id"));
}

/// Null if it is not JSON.
boost::json::value body_of(const http::Reply& reply, const std::string& subject) {
  if (reply.status != 200) throw Doubt{"asked about " + subject + ", " + refusal(reply).message};
  boost::json::error_code ignored;
  return boost::json::parse(reply.body, ignored, {}, {.max_depth = 200});
}

Doubt unexpected_reply(const std::string& subject) {
  return Doubt{"its reply about " + subject + " is not what Contrail's API sends"};
}

/// What the reply has under the type's plural.
boost::json::value collection_in(const http::Reply& reply, const std::string& type) {
  boost::json::value body = body_of(reply, type);
  if (!body.is_object()) throw unexpected_reply(type);
  return std::move(body.get_object()[type + "s"]);
}

std::vector<ApiObject> objects_in(const http::Reply& reply, const std::string& type, bool is_detailed) {
  const boost::json::value listing = collection_in(reply, type);
  if (!listing.is_array()) throw unexpected_reply(type);
  std::vector<ApiObject> found;
  for (const boost::json::value& each : listing.get_array()) {
    std::optional<ApiObject> object = ApiObject::read(type, is_detailed ? field(each, type) : each);
    if (!object) throw unexpected_reply(type);
    found.push_back(std::move(*object));
  }
  return found;
}

}  // namespace

Doubt hidden_objects(const std::string& type) {
  return Doubt{"it counts more of the type " + type + " than it shows; the login may lack the admin role"};
}

ApiSession::ApiSession(const http::Url& url, const http::Trust& trust, Duration timeout, ApiLogin& login,
                       std::stop_token stop)
    : url_{url}, service_{url, trust, timeout, stop}, login_{&login}, stop_{std::move(stop)} {}

http::Reply ApiSession::call(const std::string& path, const boost::json::value& body) {
  const http::Headers login = login_->headers_for(url_);
  http::Reply reply = service_.call(path, body, login);
  if (reply.status == 401 && login_->renew(url_, login, stop_))
    reply = service_.call(path, body, login_->headers_for(url_));
  // Contrail answers these for single types and objects. The others are about us, or from a proxy.
  const bool hides_a_name = reply.status == 403 && path == "/fqname-to-id";
  if (std::ranges::count(std::array{200U, 400U, 404U, 500U}, reply.status) == 0 && !hides_a_name)
    throw Exception{refusal(reply)};
  return reply;
}

std::vector<std::string> ApiSession::types() {
  const boost::json::value home = body_of(call("/", nullptr), "its types");
  std::vector<std::string> types;
  if (const boost::json::array* links = field(home, "links").if_array()) {
    for (const boost::json::value& each : *links) {
      const boost::json::value& link = field(each, "link");
      if (field(link, "rel") == "collection" && field(link, "name").is_string())
        types.emplace_back(field(link, "name").get_string());
    }
  }
  if (types.empty()) throw unexpected_reply("its types");
  return types;
}

http::Reply ApiSession::call_for(const std::string& type, boost::json::object request) {
  request["type"] = type;
  request["exclude_hrefs"] = true;
  return call("/list-bulk-collection", request);
}

std::size_t ApiSession::count(const std::string& type, boost::json::object request) {
  request["count"] = true;
  const boost::json::value counted = collection_in(call_for(type, std::move(request)), type);
  const std::int64_t count = whole_number(field(counted, "count")).value_or(-1);
  if (count < 0) throw unexpected_reply(type);
  return static_cast<std::size_t>(count);
}

std::size_t ApiSession::count_all(const std::string& type) { return count(type, {}); }

/// Always in detail, because a field that is asked for under a wrong name looks like one that is absent.
std::vector<ApiObject> ApiSession::read(const std::string& type, Uuids uuids,
                                        const std::string& more_fields) {
  std::vector<ApiObject> found;
  std::vector<std::string> readable;
  std::ranges::copy_if(uuids, std::back_inserter(readable),
                       [this](const std::string& uuid) { return !unreadable_uuids_.contains(uuid); });
  std::vector<Uuids> portions;
  in_portions(Uuids{readable}, most_uuids, [&](Uuids portion) { portions.push_back(portion); });
  while (!portions.empty()) {
    const Uuids portion = portions.back();
    portions.pop_back();
    boost::json::object request{{"obj_uuids", comma_separated(portion)}, {"detail", true}};
    if (!more_fields.empty()) request["fields"] = more_fields;
    const http::Reply reply = call_for(type, std::move(request));
    if (!is_spoilt(reply) || unreadable_uuids_.size() == most_unreadable_objects) {
      std::ranges::move(objects_in(reply, type, true), std::back_inserter(found));
    } else if (portion.size() > 1) {
      portions.insert(portions.end(),
                      {portion.first(portion.size() / 2), portion.subspan(portion.size() / 2)});
    } else {
      unreadable_[type] = "asked about " + type + " " + portion.front() + ", " + refusal(reply).message;
      unreadable_uuids_.insert(portion.front());
    }
  }
  return found;
}

Doubt ApiSession::why_not_shown(const std::string& type) const {
  return unreadable_.contains(type) ? Doubt{unreadable_.at(type)} : hidden_objects(type);
}

ApiSession::Listing ApiSession::list(const std::string& type, std::size_t count) {
  if (count == 0) return {};
  Listing listing{objects_in(call_for(type, {}), type, false)};
  // Some may have been deleted since they were counted.
  if (listing.objects.size() < count) count = std::min(count, count_all(type));
  listing.hidden = count - std::min(count, listing.objects.size());
  return listing;
}

std::optional<std::string> ApiSession::uuid_of(const db::NodeId& node) {
  std::vector<std::string> parts;
  boost::split(parts, node.name, boost::is_any_of(":"));
  const http::Reply reply =
      call("/fqname-to-id", {{"type", node.type}, {"fq_name", boost::json::value_from(parts)}});
  // An unknown type, a hidden object and a wrong path are 404 too.
  if (reply.status == 404 && reply.body.starts_with("Name ") && reply.body.ends_with(" not found"))
    return std::nullopt;
  const boost::json::value body = body_of(reply, to_string(node));
  if (!field(body, "uuid").is_string()) throw unexpected_reply(to_string(node));
  return std::string{field(body, "uuid").get_string()};
}

bool ApiSession::check_cluster(std::span<const db::NodeIdentity> nodes) {
  for (const std::string_view type : top_types) {
    std::vector<std::string> uuids;
    for (const db::NodeIdentity& node : nodes) {
      if (node.id.type == type && node.uuid) uuids.push_back(node.uuid->to_string());
    }
    if (uuids.empty()) continue;
    if (count(std::string{type},
              {{"obj_uuids", comma_separated(Uuids{uuids}.first(std::min(uuids.size(), most_uuids)))}}) > 0)
      return true;
    throw Exception{{Cause::refused, fmt::format("it is another cluster's: it does not know the {} {}", type,
                                                 uuids.front())}};
  }
  return false;
}

}  // namespace ifmap_v1::contrail
