#include "ifmap/introspection/routes.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/json/parse.hpp>
#include <unistd.h>

#include "base/escape.hpp"
#include "base/host_name.hpp"
#include "base/json_fields.hpp"
#include "base/random_id.hpp"
#include "base/secret.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/introspection/page.hpp"
#include "ifmap/introspection/queries.hpp"
#include "ifmap/introspection/refusal.hpp"
#include "ifmap/introspection/report.hpp"

namespace ifmap_v1::introspection {
namespace {

http::Reply reply_with(unsigned status, const std::string& content_type, std::string body) {
  return {status,
          {{"Content-Type", content_type + "; charset=utf-8"},
           {"Cache-Control", "no-store"},
           {"X-Content-Type-Options", "nosniff"},
           {"Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"}},
          std::move(body)};
}

http::Reply json_text_reply(std::string body, unsigned status = 200) {
  return reply_with(status, "application/json", std::move(body) + "\n");
}

http::Reply json_reply(const boost::json::object& body, unsigned status = 200) {
  return json_text_reply(formats::serialise(body), status);
}

http::Reply refusal_reply(const Refusal& refusal) {
  http::Reply reply = json_reply({{"error", refusal.what()}}, refusal.status());
  if (refusal.status() == 401) reply.headers.emplace_back("WWW-Authenticate", "Bearer");
  return reply;
}

bool bears(const http::Request& request, const std::string& token) {
  return http::equals_secret(request.header("Authorization"), "Bearer " + token);
}

std::optional<http::Reply> page_reply(const std::string& path) {
  const std::string name = path == "/" ? "index.html" : path.substr(1);
  const std::string_view text = page_file(name);
  if (text.empty()) return std::nullopt;
  const std::string extension = name.substr(name.rfind('.') + 1);
  return reply_with(200, "text/" + (extension == "js" ? "javascript" : extension), std::string{text});
}

}  // namespace

bool may_take_long(const http::Request& request) {
  return request.target.starts_with("/graph/") || request.target.starts_with("/deletes") ||
         request.target.starts_with("/changes");
}

std::string checked_token(const std::string& given) {
  std::string token = boost::trim_copy(given);
  // Blanks alone must not pass for no token, which would let everyone in.
  if (token.empty() != given.empty() || !http::is_token(token))
    throw std::invalid_argument{"a token must be ASCII without spaces"};
  return token;
}

Routes::Routes(Client& client, Options options, Exposure exposure)
    : client_{&client},
      options_{std::move(options)},
      exposure_{exposure},
      secrets_{options_.shows_secrets ? Secrets::shown : Secrets::masked},
      read_token_{rotating_secret(options_.read_token, options_.read_token_file, checked_token)},
      release_token_{rotating_secret(options_.release_token, options_.release_token_file, checked_token)},
      process_{{"id", random_id()},
               {"host", host_name()},
               {"pid", getpid()},
               {"started", in_utc(std::chrono::system_clock::now())}} {
  check_that_tokens_differ();
  // The list costs time and memory, which a socket that no one has asked for must not.
  if (exposure_ != Exposure::no_port) recent_changes();
}

const RecentChanges& Routes::recent_changes() const {
  const std::lock_guard lock{recent_changes_mutex_};
  if (!recent_changes_) recent_changes_.emplace(*client_, secrets_);
  return *recent_changes_;
}

std::string Routes::limitation() const {
  const bool is_unguarded = exposure_ == Exposure::plain_on_a_network ||
                            (exposure_ == Exposure::tls_on_a_network && read_token_.current().empty());
  if (!is_unguarded) return {};
  return "off loopback, introspection serves only /healthz, /readyz and /metrics until it has both "
         "--introspect-cert and --introspect-token-file";
}

void Routes::check_that_tokens_differ() const {
  if (!read_token_.current().empty() && read_token_.current() == release_token_.current())
    throw std::invalid_argument{"the two tokens must differ, or whoever may read could also release"};
}

void Routes::check_read_token(const http::Request& request) const {
  if (const std::string token = read_token_.current(); !token.empty() && !bears(request, token)) {
    throw Refusal{401, request.header("Authorization").empty() ? "this needs the client's read token"
                                                               : "the read token is wrong"};
  }
}

void Routes::check_release_token(const http::Request& request) const {
  const std::string token = release_token_.current();
  if (token.empty()) throw Refusal{403, "releases are off, because the client was given no release token"};
  if (!bears(request, token)) throw Refusal{401, "the release token is wrong"};
  check_that_tokens_differ();  // Either may have been rotated.
}

http::Reply Routes::answer(const http::Request& request, Caller caller) const {
  try {
    return route(request, caller);
  } catch (const Refusal& refusal) {
    return refusal_reply(refusal);
  } catch (const std::invalid_argument& error) {
    return json_reply({{"error", error.what()}}, 400);
  } catch (const std::exception& error) {  // A question must never end the process that it is about.
    return json_reply({{"error", error.what()}}, 500);
  }
}

http::Reply Routes::route(const http::Request& request, Caller caller) const {
  const bool is_on_the_port = caller == Caller::anyone;
  // A web page could otherwise point a name of its own at loopback, and read the graph as its own origin.
  // With TLS the browser itself checks the name, against the certificate.
  if (const std::string_view host = request.header("Host"); is_on_the_port &&
                                                            exposure_ == Exposure::plain_on_loopback &&
                                                            !host.empty() && !http::needs_no_dns(host))
    throw Refusal{403, "on loopback, ask for an address or for localhost"};
  const http::Target target = http::Target::parse(request.target);
  const bool is_command = target.path == "/release" || target.path == "/move";
  if (is_command ? request.method != "POST" : request.method != "GET" && request.method != "HEAD")
    throw Refusal{
        405, is_command ? "a release or a move is a POST" : "only /release and /move take anything but GET"};
  if (std::optional<http::Reply> reply = read_health(target.path)) return std::move(*reply);
  if (const std::string why = limitation(); is_on_the_port && !why.empty()) throw Refusal{403, why};
  if (is_command) return command(target.path, request, caller);
  if (std::optional<http::Reply> reply = page_reply(target.path)) return std::move(*reply);
  if (is_on_the_port) check_read_token(request);
  if (target.path == "/status") return json_reply(status(caller));
  if (target.path == "/changes") return json_text_reply(recent_changes().query(target));
  return json_reply(read(target));
}

std::optional<http::Reply> Routes::read_health(const std::string& path) const {
  if (path == "/healthz") return reply_with(200, "text/plain", "ok\n");
  if (path == "/readyz") {
    const std::string why_not = readiness_.why_not(*client_);
    return why_not.empty() ? reply_with(200, "text/plain", "ok\n")
                           : reply_with(503, "text/plain", why_not + "\n");
  }
  if (path == "/metrics")
    return reply_with(200, "text/plain; version=0.0.4", metrics_text(Report{*client_, options_, readiness_}));
  return std::nullopt;
}

boost::json::object Routes::read(const http::Target& target) const {
  const std::string& path = target.path;
  if (path == "/deletes") return query_deletes(*client_, target);
  if (path == "/deletes/objects") return query_deleted_objects(*client_, target);

  const db::Graph& graph = client_->graph();
  if (path == "/graph/subgraphs") return query_subgraphs(graph, target);
  if (path == "/graph/types") return query_types({graph, target});
  if (path == "/graph/nodes") return query_nodes({graph, target}, target);
  if (path == "/graph/node") return query_node({graph, target}, target, secrets_);
  if (path == "/graph/links") return query_links({graph, target}, target, secrets_);
  throw Refusal{404, "there is nothing at " + printable(path)};
}

boost::json::object Routes::status(Caller caller) const {
  boost::json::object status = status_json(Report{*client_, options_, readiness_});
  status["process"] = process_;
  status["takes_releases"] = caller == Caller::owner || !release_token_.current().empty();
  return status;
}

http::Reply Routes::command(const std::string& path, const http::Request& request, Caller caller) const {
  // Browsers put Origin on every POST, and a page cannot take it off.
  if (!request.header("Origin").empty()) throw Refusal{403, "a web page cannot release; use `ifmap release`"};
  if (caller == Caller::anyone) check_release_token(request);

  boost::json::error_code ignored;
  const boost::json::value body = boost::json::parse(request.body, ignored);
  const boost::json::value& server = field(body, "server");
  if (path == "/move") {
    if (!server.is_string()) throw Refusal{400, R"(a move needs "server", as the status shows it)"};
    if (const Result<> begun = client_->move_to(std::string{server.get_string()}); !begun)
      throw Refusal{409, begun.error().message};
    return json_reply({{"moving", true}});
  }
  const std::int64_t deletes = whole_number(field(body, "deletes")).value_or(-1);
  if (!server.is_string() || deletes < 0)
    throw Refusal{400, R"(a release needs "server" and "deletes", as the status showed them)"};
  const Result<> released =
      client_->release(std::string{server.get_string()}, static_cast<std::size_t>(deletes),
                       formats::summary(field(body, "hold")));
  if (!released) throw Refusal{409, released.error().message};
  return json_reply({{"released", true}});
}

}  // namespace ifmap_v1::introspection
