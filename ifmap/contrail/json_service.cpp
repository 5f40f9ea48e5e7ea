#include "ifmap/contrail/json_service.hpp"

#include <boost/json/serialize.hpp>

namespace ifmap_v1::contrail {

JsonService::JsonService(const http::Url& url, const http::Trust& trust, Duration timeout,
                         const std::stop_token& stop)
    : base_path_{url.path.substr(0, url.path.find_last_not_of('/') + 1)},
      connection_{url, trust, timeout, stop} {}

http::Reply JsonService::call(const std::string& path, const boost::json::value& body,
                              http::Headers headers) {
  http::Request request{"GET", base_path_ + path, std::move(headers)};
  if (!body.is_null()) {
    request.method = "POST";
    request.headers.emplace_back("Content-Type", "application/json");
    request.body = boost::json::serialize(body);
  }
  std::variant<http::Reply, http::Failure> outcome =
      connection_.call(std::move(request), http::Resend::if_unanswered);
  if (const auto* failure = std::get_if<http::Failure>(&outcome)) {
    const bool is_untrusted = failure->kind == http::Failure::Kind::untrusted;
    throw Exception{{is_untrusted ? Cause::untrusted : Cause::unreachable, failure->message}};
  }
  return std::get<http::Reply>(std::move(outcome));
}

Error refusal(const http::Reply& reply) {
  const std::string status = "HTTP " + std::to_string(reply.status);
  if (reply.status == 401) return {Cause::unauthorized, "the login is missing or wrong (" + status + ")"};
  if (reply.status == 403) return {Cause::unauthorized, "the login needs the admin role (" + status + ")"};
  // Contrail explains itself in one short line. Anything else is some web page.
  constexpr std::size_t longest_explanation = 200;
  const bool explains = !reply.body.empty() && reply.body.size() <= longest_explanation &&
                        reply.body.find_first_of("<\n") == std::string::npos;
  return {Cause::refused, "it answered " + status + (explains ? ": " + reply.body : "")};
}

}  // namespace ifmap_v1::contrail
