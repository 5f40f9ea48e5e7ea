#include "ifmap/introspection/routes.hpp"

#include <boost/json/parse.hpp>

#include "base/escape.hpp"
#include "base/json_fields.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/introspection/page.hpp"
#include "ifmap/introspection/queries.hpp"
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

http::Reply json_reply(const boost::json::object& body, unsigned status = 200) {
  return reply_with(status, "application/json", formats::serialise(body) + "\n");
}

http::Reply page_reply(const std::string& path) {
  const std::string name = path == "/" ? "index.html" : path.substr(1);
  const std::string_view text = page_file(name);
  if (text.empty()) throw Refusal{404, "there is nothing at " + printable(path)};
  const std::string extension = name.substr(name.rfind('.') + 1);
  return reply_with(200, "text/" + (extension == "js" ? "javascript" : extension), std::string{text});
}

}  // namespace

bool may_take_long(const http::Request& request) {
  return request.target.starts_with("/graph/") || request.target.starts_with("/deletes");
}

void check_token(const std::string& token) {
  if (!http::is_token(token)) throw std::invalid_argument{"the release token must be ASCII without spaces"};
}

Routes::Routes(Client& client, Options options, bool is_on_loopback)
    : client_{&client}, options_{std::move(options)}, is_on_loopback_{is_on_loopback} {
  check_token(options_.release_token);
}

http::Reply Routes::answer(const http::Request& request) const {
  try {
    return route(request);
  } catch (const Refusal& refusal) {
    return json_reply({{"error", refusal.what()}}, refusal.status());
  } catch (const std::invalid_argument& error) {
    return json_reply({{"error", error.what()}}, 400);
  } catch (const std::exception& error) {  // A question must never end the process that it is about.
    return json_reply({{"error", error.what()}}, 500);
  }
}

http::Reply Routes::route(const http::Request& request) const {
  // A web page could otherwise point a name of its own at loopback, and read the graph as its own origin.
  if (const std::string_view host = request.header("Host");
      is_on_loopback_ && !host.empty() && !http::needs_no_dns(host))
    throw Refusal{403, "on loopback, ask for an address or for localhost"};
  const http::Target target = http::Target::parse(request.target);
  const bool is_release = target.path == "/release";
  if (is_release ? request.method != "POST" : request.method != "GET" && request.method != "HEAD")
    throw Refusal{405, is_release ? "a release is a POST" : "only /release takes anything but GET"};
  return is_release ? release(request) : read(target);
}

http::Reply Routes::read(const http::Target& target) const {
  const std::string& path = target.path;
  if (path == "/healthz") return reply_with(200, "text/plain", "ok\n");
  if (path == "/readyz") {
    const std::string why_not = readiness_.why_not(*client_);
    return why_not.empty() ? reply_with(200, "text/plain", "ok\n")
                           : reply_with(503, "text/plain", why_not + "\n");
  }
  if (path == "/status") return json_reply(status_json(Report{*client_, options_, readiness_}));
  if (path == "/metrics")
    return reply_with(200, "text/plain; version=0.0.4", metrics_text(Report{*client_, options_, readiness_}));
  if (path == "/deletes") return json_reply(query_deletes(*client_, target));
  if (!path.starts_with("/graph/")) return page_reply(path);

  const db::Graph& graph = client_->graph();
  if (path == "/graph/subgraphs") return json_reply(query_subgraphs(graph, target));
  const Scope scope{graph, target};
  if (path == "/graph/types") return json_reply(query_types(scope));
  if (path == "/graph/nodes") return json_reply(query_nodes(scope, target));
  if (path == "/graph/node") return json_reply(query_node(scope, target));
  if (path == "/graph/links") return json_reply(query_links(scope, target));
  throw Refusal{404, "there is nothing at " + printable(path)};
}

http::Reply Routes::release(const http::Request& request) const {
  // Browsers put Origin on every POST, and a page cannot take it off.
  if (!request.header("Origin").empty()) throw Refusal{403, "a web page cannot release; use `ifmap release`"};
  if (options_.release_token.empty())
    throw Refusal{403, "releases are off, because the client was given no release token"};
  if (!http::equals_secret(request.header("Authorization"), "Bearer " + options_.release_token))
    throw Refusal{401, "the release token is wrong"};

  boost::json::error_code ignored;
  const boost::json::value body = boost::json::parse(request.body, ignored);
  const boost::json::value& server = field(body, "server");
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
