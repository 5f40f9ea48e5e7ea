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
#include "ifmap/introspection/trusted_socket.hpp"

namespace ifmap_v1::introspection {
namespace {

constexpr http::TrustAdvice trust_advice{"give its CA", "use that name in its URL", "pin it"};

bool names_whom_to_trust(const Tls& tls) { return !tls.ca.empty() || !tls.pins.empty() || tls.insecure; }

http::Url url_of(const Remote& remote) {
  const bool has_tls = names_whom_to_trust(remote.tls);
  const std::string scheme = has_tls ? "https://" : "http://";
  http::Url url =
      http::parse_url(remote.url.find("://") == std::string::npos ? scheme + remote.url : remote.url);
  if (has_tls && !url.tls)
    throw std::invalid_argument{"whom to trust is given, but " + url.to_string() + " has no TLS"};
  if (url.path.ends_with("/status")) url.path.resize(url.path.rfind('/'));
  url.path.erase(url.path.find_last_not_of('/') + 1);
  return url;
}

std::string full_name_of(const Remote& remote) {
  return remote.is_socket() ? remote.url : url_of(remote).to_string();
}

Result<http::Reply> reply_in(std::variant<http::Reply, http::Failure> outcome) {
  if (const auto* failed = std::get_if<http::Failure>(&outcome))
    return Error{Cause::unreachable, failed->message};
  return std::get<http::Reply>(std::move(outcome));
}

Result<http::Reply> call_socket(const Remote& remote, http::Request request) {
  if (names_whom_to_trust(remote.tls))
    throw std::invalid_argument{"whom to trust is given, but " + remote.url + " has no TLS"};
  try {
    return reply_in(
        http::BlockingConnection{connect_if_trusted(remote.url), remote.timeout}.call(std::move(request)));
  } catch (const std::runtime_error& error) {
    return Error{Cause::unreachable, error.what()};
  }
}

Result<http::Reply> call_port(const Remote& remote, http::Request request) {
  const http::Url url = url_of(remote);
  request.target.insert(0, url.path);
  if (request.method == "GET" && !remote.read_token.empty())
    request.headers.emplace_back("Authorization", "Bearer " + checked_token(remote.read_token));
  const bool stays_on_this_host = url.host == "localhost" || http::is_loopback(url.host);
  if (!request.header("Authorization").empty() && !url.tls && !stays_on_this_host)
    return Error{Cause::bad_input, "the token would travel in the clear; use https://"};
  return reply_in(http::BlockingConnection{url, http::Trust{remote.tls, trust_advice}, remote.timeout}.call(
      std::move(request)));
}

/// `proof` is a field that a good reply has.
Result<boost::json::value> ask(const Remote& remote, http::Request request, std::string_view proof) {
  const auto failure = [&](Cause cause, std::string_view what) {
    return Error{cause, full_name_of(remote) + ": " + printable(what)};
  };
  const Result<http::Reply> outcome =
      remote.is_socket() ? call_socket(remote, std::move(request)) : call_port(remote, std::move(request));
  if (!outcome) return failure(outcome.error().cause, outcome.error().message);

  const http::Reply& reply = outcome.value();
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

Result<> post(const Remote& remote, const std::string& path, const std::string& token,
              const boost::json::object& body, const char* expected_field) {
  const Result<boost::json::value> reply =
      ask(remote,
          {"POST",
           path,
           {{"Authorization", "Bearer " + checked_token(token)}, {"Content-Type", "application/json"}},
           formats::serialise(body)},
          expected_field);
  return reply ? Result<>{} : reply.error();
}

}  // namespace

bool Remote::is_socket() const {
  // Not any slash will do, since `HOST:PORT/path` has one too.
  return url.starts_with('/') || url.starts_with('.') ||
         (url.ends_with(".sock") && url.find("://") == std::string::npos);
}

Result<std::string> Remote::status_json() const {
  const Result<boost::json::value> status = ask_status(*this);
  if (!status) return status.error();
  return formats::serialise(status.value()) + "\n";
}

Result<std::string> Remote::status_text() const {
  const Result<boost::json::value> status = ask_status(*this);
  if (!status) return status.error();
  Remote in_full = *this;
  in_full.url = full_name_of(*this);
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
  return post(*this, "/release", token, body, "released");
}

Result<> Remote::move_to(const std::string& token, const std::string& server) const {
  return post(*this, "/move", token, {{"server", http::parse_https_url(server).to_string()}}, "moving");
}

}  // namespace ifmap_v1::introspection
