#include "ifmap/contrail/api_session.hpp"

#include <algorithm>
#include <functional>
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

/// Calls `visit` with each request's worth, joined by commas.
void in_portions(ApiSession::Uuids uuids, const std::function<void(const std::string&)>& visit) {
  while (!uuids.empty()) {
    const std::size_t size = std::min(uuids.size(), most_uuids);
    visit(fmt::to_string(fmt::join(uuids.first(size), ",")));
    uuids = uuids.subspan(size);
  }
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

}  // namespace

Doubt hidden_objects(const std::string& type) {
  return Doubt{"it counts more of the type " + type + " than it shows; the login may lack the admin role"};
}

ApiSession::ApiSession(const http::Url& url, const http::Trust& trust, Duration timeout, ApiLogin& login,
                       std::stop_token stop)
    : url_{url}, service_{url, trust, timeout, stop}, login_{&login}, stop_{std::move(stop)} {}

http::Reply ApiSession::call(const std::string& path, const boost::json::value& body) {
  http::Reply reply = service_.call(path, body, login_->headers_for(url_));
  if (reply.status == 401 && login_->renew(url_, stop_))
    reply = service_.call(path, body, login_->headers_for(url_));
  // Contrail answers 404 and 500 for single types and objects. The others are about us, or from a proxy.
  if (reply.status != 200 && reply.status != 404 && reply.status != 500) throw Exception{refusal(reply)};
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

boost::json::value ApiSession::collection(const std::string& type, boost::json::object request) {
  request["type"] = type;
  request["exclude_hrefs"] = true;
  boost::json::value body = body_of(call("/list-bulk-collection", request), type);
  if (!body.is_object()) throw unexpected_reply(type);
  return std::move(body.get_object()[type + "s"]);
}

std::size_t ApiSession::count_with(const std::string& type, boost::json::object request) {
  request["count"] = true;
  const std::int64_t count = whole_number(field(collection(type, std::move(request)), "count")).value_or(-1);
  if (count < 0) throw unexpected_reply(type);
  return static_cast<std::size_t>(count);
}

std::size_t ApiSession::count(const std::string& type, Uuids uuids) {
  std::size_t total = 0;
  in_portions(uuids, [&](const std::string& list) { total += count_with(type, {{"obj_uuids", list}}); });
  return total;
}

std::size_t ApiSession::count_all(const std::string& type) { return count_with(type, {}); }

std::vector<ApiObject> ApiSession::objects(const std::string& type, boost::json::object request) {
  const bool is_detailed = request.contains("detail");
  const boost::json::value listing = collection(type, std::move(request));
  if (!listing.is_array()) throw unexpected_reply(type);
  std::vector<ApiObject> found;
  for (const boost::json::value& each : listing.get_array()) {
    std::optional<ApiObject> object = ApiObject::read(type, is_detailed ? field(each, type) : each);
    if (!object) throw unexpected_reply(type);
    found.push_back(std::move(*object));
  }
  return found;
}

/// Always in detail, because a field that is asked for under a wrong name looks like one that is absent.
std::vector<ApiObject> ApiSession::read(const std::string& type, Uuids uuids,
                                        const std::string& more_fields) {
  std::vector<ApiObject> found;
  in_portions(uuids, [&](const std::string& list) {
    boost::json::object request{{"obj_uuids", list}, {"detail", true}};
    if (!more_fields.empty()) request["fields"] = more_fields;
    std::ranges::move(objects(type, std::move(request)), std::back_inserter(found));
  });
  return found;
}

std::vector<ApiObject> ApiSession::list(const std::string& type, std::size_t count) {
  if (count == 0) return {};
  std::vector<ApiObject> all = objects(type, {});
  // Some may have been deleted since they were counted.
  if (all.size() < count && all.size() < count_all(type)) throw hidden_objects(type);
  return all;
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
    if (count(std::string{type}, uuids) > 0) return true;
    throw Exception{{Cause::refused, fmt::format("it is another cluster's: it does not know the {} {}", type,
                                                 uuids.front())}};
  }
  return false;
}

}  // namespace ifmap_v1::contrail
