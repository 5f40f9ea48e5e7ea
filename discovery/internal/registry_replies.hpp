#pragma once

#include <algorithm>
#include <chrono>

#include <boost/algorithm/string/predicate.hpp>

#include "base/http/url.hpp"
#include "base/json_fields.hpp"
#include "ifmap/discovery/source.hpp"

// What the two registries say. Whatever is unusable is left out.
namespace ifmap_v1::discovery {

/// Nothing unless these are a host and a port.
inline std::optional<std::string> https_url(const boost::json::value& address,
                                            const boost::json::value& port) {
  const std::int64_t number = whole_number(port).value_or(0);
  if (!address.is_string() || number < 1 || number > UINT16_MAX) return std::nullopt;
  const http::Url url{.host = std::string{address.get_string()}, .port = static_cast<std::uint16_t>(number)};
  try {
    return http::parse_url(url.to_string()).host == url.host ? std::optional{url.to_string()} : std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

inline Listing contrail_listing(const boost::json::value& reply, const std::string& service) {
  Listing listing;
  if (const boost::json::array* entries = field(reply, service).if_array()) {
    for (const boost::json::value& entry : *entries) {
      if (auto url = https_url(field(entry, "ip-address"), field(entry, "port")))
        listing.servers.push_back({std::move(*url)});
    }
  }
  return listing;
}

inline std::chrono::seconds contrail_ttl(const boost::json::value& reply) {
  return std::chrono::seconds{
      std::clamp<std::int64_t>(whole_number(field(reply, "ttl")).value_or(300), 1, 1800)};
}

/// Whether an entry in ZooKeeper asks not to be used, in Curator's way or in Spring Cloud's.
inline bool is_out_of_service(const boost::json::value& entry) {
  if (field(entry, "enabled") == boost::json::value(false)) return true;
  const boost::json::string* status =
      field(field(field(entry, "payload"), "metadata"), "instance_status").if_string();
  return status != nullptr && !status->empty() && !boost::iequals(*status, "UP");
}

/// Of one entry in ZooKeeper.
inline std::optional<std::string> curator_url(const boost::json::value& entry) {
  return https_url(field(entry, "address"),
                   field(entry, field(entry, "sslPort").is_null() ? "port" : "sslPort"));
}

}  // namespace ifmap_v1::discovery
