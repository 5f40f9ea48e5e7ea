#include "ifmap/session/channel.hpp"

#include <new>
#include <system_error>
#include <utility>

#include "base/escape.hpp"
#include "ifmap/protocol/over_limit.hpp"

namespace ifmap_v1::session {
namespace {

constexpr const char* same_user_hint = "; another client may have logged in as the same user";

Cause cause_of(http::Failure::Kind kind) {
  switch (kind) {
    case http::Failure::Kind::unreachable: return Cause::unreachable;
    case http::Failure::Kind::untrusted: return Cause::untrusted;
    case http::Failure::Kind::closed: return Cause::disconnected;
    case http::Failure::Kind::stalled:
    case http::Failure::Kind::unanswered: return Cause::timed_out;
    case http::Failure::Kind::malformed: break;
  }
  return Cause::bad_reply;
}

http::Resend resend_rule(std::string_view operation) {
  // A poll whose connection has gone may have lost its results. And after a restart, Contrail's embedded
  // server gives our session's number to another client.
  if (operation == "poll") return http::Resend::never;
  return operation == "publish" ? http::Resend::if_unsent : http::Resend::if_unanswered;
}

/// For a reply whose body says nothing better.
Error error_of_status(unsigned status) {
  const std::string code = " (HTTP " + std::to_string(status) + ")";
  if (status == 429 || status == 503) return {Cause::unreachable, "the server is unavailable" + code};
  if (status == 502 || status == 504)
    return {Cause::unreachable, "a proxy got no answer from the server" + code};
  if (status == 408) return {Cause::disconnected, "the server gave up waiting for the request" + code};
  if (status == 413 || status == 431)
    return {Cause::bad_reply, "the request is too large for the server" + code};
  if (status / 100 == 3)
    return {Cause::bad_reply, "the server redirects; give the address that it leads to" + code};
  if (status >= 500) return {Cause::bad_reply, "the server has failed" + code};
  return {Cause::bad_reply, "bad reply: it is not IF-MAP" + code};
}

}  // namespace

Channel::Channel(http::Loop& loop, const http::Url& url, const Access& access,
                 std::function<void()> on_open_reply)
    : access_{&access},
      path_{url.path},
      connection_{loop, url, access.trust, access.stall_limit},
      on_open_reply_{std::move(on_open_reply)} {}

template <class Step>
std::optional<Error> Channel::within_our_means(Step step) {
  try {
    step();
    return std::nullopt;
  } catch (const std::bad_alloc&) {
    reader_.reset();  // First, to make room for the message.
    return Error{Cause::bad_reply, "out of memory for the reply"};
  } catch (const std::system_error& error) {
    reader_.reset();
    return Error{Cause::bad_reply, "cannot start a thread to read the reply: " + error.code().message()};
  }
}

void Channel::set_reply_open_since(std::optional<TimePoint> since) {
  reply_open_since_ = since;
  on_open_reply_();
}

void Channel::send(std::string_view session_id, Call call, std::optional<Duration> reply_within) {
  call_ = std::move(call);
  status_ = ok;
  went_unanswered_ = false;
  http::Request request{.target = path_,
                        .headers = {{"Content-Type", "application/soap+xml; charset=utf-8"},
                                    {"SOAPAction", std::string{call_.request.operation}},
                                    {"User-Agent", access_->user_agent}},
                        .body = call_.request.to_xml(session_id)};
  if (!access_->credentials.user.empty()) {
    request.headers.emplace_back("Authorization", "Basic " + http::encode_basic(access_->credentials));
  }
  connection_.send({.request = std::move(request),
                    .reply_within = reply_within,
                    .on_head = [this](const http::ReplyHead& head) { on_head(head); },
                    .on_body = [this](std::string_view bytes) { on_body(bytes); },
                    .on_done = [this](const std::optional<http::Failure>& failure) { on_done(failure); },
                    .header_limit = access_->limits.max_header_size,
                    .resend = resend_rule(call_.request.operation),
                    .on_open_reply =
                        [this](bool is_open) {
                          set_reply_open_since(is_open ? std::optional{Clock::now()} : std::nullopt);
                        }});
}

void Channel::on_head(const http::ReplyHead& head) {
  if (head.status == 401 || head.status == 403) {
    const bool has_user = !access_->credentials.user.empty();
    std::string why = has_user ? "wrong user or password" : "the server wants a user and a password";
    if (head.status == 403) why = "the server, or a proxy before it, does not let this client in";
    return abandon({Cause::unauthorized,
                    "authentication failed: " + why + " (HTTP " + std::to_string(head.status) + ")"});
  }
  const bool may_be_soap = head.status == ok || head.status == 400 || head.status == 500;
  if (!may_be_soap) return abandon(error_of_status(head.status));
  status_ = head.status;
  relay_report_ = protocol::read_relay_report(http::find_header(head.headers, protocol::relay_header));
  progress_ = {.total_bytes = head.body_size};
  reader_ = std::make_unique<protocol::ReplyReader>(
      protocol::Origin::server, status_ == ok ? call_.on_entries : Call{}.on_entries, access_->limits);
}

void Channel::on_body(std::string_view bytes) {
  progress_.bytes += bytes.size();
  if (status_ != ok) return read_complaint(bytes);
  if (const std::uint64_t most = access_->limits.max_reply_size;
      progress_.total_bytes.value_or(progress_.bytes) > most)
    return abandon({Cause::bad_reply, protocol::over_limit("bad reply: it is", "max-reply-size", most)});
  std::optional<Error> fault;
  const std::optional<Error> shortage = within_our_means([&] {
    if (!reader_->feed(bytes)) fault = reader_->finish().error();
  });
  if (shortage) return abandon(*shortage);
  call_.on_bytes(progress_);
  if (fault) abandon(*fault);
}

void Channel::read_complaint(std::string_view bytes) {
  constexpr std::size_t largest_complaint = std::size_t{64} * 1024;
  if (progress_.bytes > largest_complaint) return abandon(error_of_status(status_));
  if (!reader_->feed(bytes)) abandon(complaint());
}

Error Channel::complaint() {
  const Result<protocol::Reply> said = reader_->finish();
  return !said && said.error().cause == Cause::refused ? said.error() : error_of_status(status_);
}

void Channel::on_done(const std::optional<http::Failure>& failure) {
  if (status_ != ok) return conclude(complaint());
  went_unanswered_ = failure && failure->kind == http::Failure::Kind::unanswered;
  if (failure) return conclude(Error{cause_of(failure->kind), failure->message});
  Result<protocol::Reply> result = protocol::Reply{};
  if (const auto shortage = within_our_means([&] { result = reader_->finish(); })) return conclude(*shortage);
  if (result) result.value().relay = relay_report_;
  if (!result || result->element == call_.request.answer) return conclude(std::move(result));
  if (result->element == "endSessionResult") {
    return conclude(Error{Cause::disconnected, std::string{"the server ended the session"} + same_user_hint});
  }
  conclude(Error{Cause::bad_reply, "bad reply: " + printable(result->element) + " in place of " +
                                       std::string{call_.request.answer}});
}

void Channel::abandon(Error error) {
  connection_.close();
  conclude(std::move(error));
}

void Channel::conclude(Result<protocol::Reply> result) {
  reader_.reset();
  set_reply_open_since(std::nullopt);
  const Call call = std::exchange(call_, {});
  if (result) return call.on_reply(std::move(result));

  Error error = result.error();
  if (error.cause == Cause::refused) {
    error.message = "the server refused " + std::string{call.request.operation} + ": " +
                    printable(access_->without_secrets(error.message));
    const bool needs_only_a_session =
        call.request.operation == "poll" || call.request.operation == "renewSession";
    if (error.code == "InvalidSessionID" || (error.code == "AccessDenied" && needs_only_a_session)) {
      error.message += same_user_hint;
    }
  } else if (error.cause != Cause::unreachable && error.cause != Cause::untrusted &&
             error.cause != Cause::unauthorized) {
    error.message += " (" + std::string{call.request.operation} + ")";
  }
  call.on_reply(std::move(error));
}

}  // namespace ifmap_v1::session
