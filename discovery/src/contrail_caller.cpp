#include "discovery/src/contrail_caller.hpp"

#include <stdexcept>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "discovery/internal/contrail_tls.hpp"

namespace ifmap_v1::discovery {
namespace {

constexpr std::size_t largest_reply = std::size_t{1} << 20U;

http::Trust trust_in(Tls tls) {
  drop_unreadable_defaults(tls);
  return {
      tls,
      {"give its CA with --discovery-ca", "use that name in its URL, or accept any with --any-server-name"}};
}

std::string describe(const std::optional<http::Failure>& failure) {
  if (!failure) return {};
  const bool may_be_slow = failure->kind == http::Failure::Kind::unanswered;
  return failure->message + (may_be_slow ? "; if it is only slow, raise --discovery-timeout" : "");
}

}  // namespace

ContrailCaller::ContrailCaller(const ContrailOptions& options)
    : url_{http::parse_url(options.url)},
      timeout_{options.timeout},
      connection_{loop_, url_, trust_in(options.tls), timeout_} {
  if (options.retry_delay.count() <= 0 || options.heartbeat.count() <= 0 || options.timeout.count() <= 0) {
    throw std::invalid_argument{"the retry delay, the heartbeat and the timeout must be above zero"};
  }
  thread_ = std::thread{[this] { loop_.run(); }};
}

ContrailCaller::~ContrailCaller() {
  loop_.quit();
  thread_.join();
}

void ContrailCaller::call(const std::string& path, const boost::json::object& body, OnReply on_reply) {
  on_reply_ = std::move(on_reply);
  received_.clear();
  const std::string base = url_.path.substr(0, url_.path.find_last_not_of('/') + 1);
  // Without remote-addr the service records its TCP peer, which behind a proxy is the proxy.
  const auto write_body = [fields = body](http::Request& request, const std::string& own_address) mutable {
    fields["remote-addr"] = own_address;
    request.body = boost::json::serialize(fields);
  };
  connection_.send(
      {.request = {.target = base + path, .headers = {{"Content-Type", "application/json"}}},
       .reply_within = timeout_,
       .on_head =
           [this](const http::ReplyHead& head) {
             if (head.status != 200) conclude("it answered HTTP " + std::to_string(head.status));
           },
       .on_body =
           [this](std::string_view bytes) {
             if (received_.append(bytes).size() > largest_reply) conclude("its reply is larger than 1 MiB");
           },
       .on_done = [this](const std::optional<http::Failure>& failure) { conclude(describe(failure)); },
       .resend = http::Resend::if_unanswered,
       .on_connected = write_body});
}

void ContrailCaller::conclude(const std::string& trouble) {
  connection_.close();  // Calls are rare, and the service drops idle connections.
  boost::json::error_code ignored;
  const boost::json::value reply = boost::json::parse(received_, ignored);
  const std::string cause =
      trouble.empty() && !reply.is_object() ? "its reply is not a JSON object" : trouble;
  std::exchange(on_reply_, {})(reply, cause.empty() ? cause : url_.to_string() + ": " + cause);
}

}  // namespace ifmap_v1::discovery
