#include "ifmap/introspection/remote.hpp"

#include <ostream>
#include <ranges>

#include <boost/json/parse.hpp>

#include "base/escape.hpp"
#include "base/http/call.hpp"
#include "base/http/server.hpp"
#include "base/json_fields.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/introspection/reply_fields.hpp"
#include "ifmap/introspection/report.hpp"
#include "ifmap/introspection/routes.hpp"
#include "ifmap/introspection/status_text.hpp"

namespace ifmap_v1::introspection {
namespace {

constexpr http::TrustAdvice trust_advice{"give its CA", "use that name in its URL", "pin it"};

http::Url url_of(const Remote& remote) {
  const bool has_tls = !remote.tls.ca.empty() || !remote.tls.pins.empty() || remote.tls.insecure;
  const std::string scheme = has_tls ? "https://" : "http://";
  http::Url url =
      http::parse_url(remote.url.find("://") == std::string::npos ? scheme + remote.url : remote.url);
  if (has_tls && !url.tls)
    throw std::invalid_argument{"whom to trust is given, but " + url.to_string() + " has no TLS"};
  if (url.path.ends_with("/status")) url.path.resize(url.path.rfind('/'));
  url.path.erase(url.path.find_last_not_of('/') + 1);
  return url;
}

/// `proof` is a field that a good reply has.
Result<boost::json::value> ask(const Remote& remote, http::Request request, std::string_view proof) {
  const http::Url url = url_of(remote);
  const auto failure = [&](Cause cause, std::string_view what) {
    return Error{cause, url.to_string() + ": " + printable(what)};
  };
  request.target.insert(0, url.path);
  if (request.method == "GET" && !remote.read_token.empty())
    request.headers.emplace_back("Authorization", "Bearer " + checked_token(remote.read_token));
  const bool stays_on_this_host = url.host == "localhost" || http::is_loopback(url.host);
  if (!request.header("Authorization").empty() && !url.tls && !stays_on_this_host)
    return failure(Cause::bad_input, "the token would travel in the clear; use https://");
  const std::variant<http::Reply, http::Failure> outcome =
      http::BlockingConnection{url, http::Trust{remote.tls, trust_advice}, remote.timeout}.call(
          std::move(request));
  if (const auto* failed = std::get_if<http::Failure>(&outcome))
    return failure(Cause::unreachable, failed->message);

  const auto& reply = std::get<http::Reply>(outcome);
  boost::json::error_code ignored;
  boost::json::value body = boost::json::parse(reply.body, ignored);
  if (reply.status == 200 && !field(body, proof).is_null()) return body;
  if (const boost::json::string* why = field(body, "error").if_string())
    return failure(reply.status == 401 || reply.status == 403 ? Cause::unauthorized : Cause::bad_input, *why);
  if (reply.status >= 400 && http::find_header(reply.headers, "Content-Type") == "text/plain")
    return failure(Cause::bad_reply, reply.body.substr(0, reply.body.find('\n')));
  return failure(Cause::bad_reply, "it is not the introspection address of a client (HTTP " +
                                       std::to_string(reply.status) + ")");
}

Result<boost::json::value> ask_status(const Remote& remote) {
  return ask(remote, {"GET", "/status"}, "state");
}

}  // namespace

Result<std::string> Remote::status_json() const {
  const Result<boost::json::value> status = ask_status(*this);
  if (!status) return status.error();
  return formats::serialise(status.value()) + "\n";
}

Result<std::string> Remote::status_text() const {
  const Result<boost::json::value> status = ask_status(*this);
  if (!status) return status.error();
  Remote in_full = *this;
  in_full.url = url_of(*this).to_string();
  return introspection::status_text(status.value(), in_full);
}

Result<std::string> Remote::check() const {
  const Result<boost::json::value> status = ask_status(*this);
  if (!status) return status.error();
  return verdict_on(status.value());
}

Result<> Remote::write_changes(std::ostream& out, std::optional<std::chrono::milliseconds> period,
                               bool as_json) const {
  http::Target target{"/changes", {{"limit", "10000"}}};  // That is all that a client keeps.
  if (period) target.query["seconds"] = std::to_string(as_seconds(*period));
  const Result<boost::json::value> reply = ask(*this, {"GET", target.to_string()}, "changes");
  if (!reply) return reply.error();
  if (!as_json) out << "The client has kept its changes since " << text_at(reply.value(), "since") << ".\n";
  for (const Json& change : std::views::reverse(list_at(reply.value(), "changes"))) {
    if (as_json) {
      out << formats::serialise(change) << '\n';
    } else {
      write_change(out, change);
    }
  }
  return {};
}

Result<> Remote::write_deletes(std::ostream& out, const std::string& server) const {
  http::Target target{"/deletes", {{"limit", "10000"}}};
  if (!server.empty()) target.query["server"] = http::parse_https_url(server).to_string();
  for (std::optional<std::string> hold;;) {
    const Result<boost::json::value> page = ask(*this, {"GET", target.to_string()}, "deletes");
    if (!page) return page.error();
    const std::string hold_now = formats::summary(field(page.value(), "hold"));
    if (std::exchange(hold, hold_now).value_or(hold_now) != hold_now)
      return Error{Cause::not_confirmed,
                   "the list changed while it was being read, so it is not whole; ask again"};
    for (const boost::json::value& item : formats::one_or_many(field(page.value(), "deletes"))) {
      const boost::json::value& peer = field(item, "peer");
      out << (peer.is_null() ? "node\t" : "link\t") << label_of(field(item, "node")) << '\t'
          << formats::summary(field(item, "name")) << (peer.is_null() ? "" : "\t" + label_of(peer)) << '\n';
    }
    if (!field(page.value(), "next").is_string()) return {};
    target.query["after"] = formats::summary(field(page.value(), "next"));
    target.query["server"] = formats::summary(field(page.value(), "server"));
  }
}

Result<> Remote::release(const std::string& token, const std::string& server, std::size_t deletes,
                         const std::string& hold) const {
  const boost::json::object body{
      {"server", http::parse_https_url(server).to_string()}, {"deletes", deletes}, {"hold", hold}};
  const Result<boost::json::value> reply =
      ask(*this,
          {"POST",
           "/release",
           {{"Authorization", "Bearer " + checked_token(token)}, {"Content-Type", "application/json"}},
           formats::serialise(body)},
          "released");
  return reply ? Result<>{} : reply.error();
}

}  // namespace ifmap_v1::introspection
