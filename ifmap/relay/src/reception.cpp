#include "ifmap/relay/src/reception.hpp"

#include <stdexcept>
#include <vector>

#include <fmt/format.h>

#include "ifmap/relay/src/markup.hpp"

namespace ifmap_v1::relay {
namespace {

void check_login(const Options& options, const std::string& address) {
  const bool has_login = !options.users.empty() || !options.client_ca.empty();
  if (!has_login && !options.no_login) {
    throw std::invalid_argument{
        "a relay needs a file of users or the authorities of its clients; on loopback it may be told to need "
        "no login"};
  }
  if (has_login && options.no_login)
    throw std::invalid_argument{"give a relay either users and authorities, or no login"};
  if (options.no_login && !http::is_loopback(address))
    throw std::invalid_argument{"a relay without a login may listen only on loopback, and not on " + address};
}

}  // namespace

Reception::Reception(http::Loop& loop, const Options& options, Service& service, Logbook& logbook)
    : options_{&options},
      service_{&service},
      logbook_{&logbook},
      users_file_{{options.users}, [file = options.users] { return read_users(file); }},
      users_{users_file_.current()},
      http_{loop, server_options()} {
  // At the start that is a mistake. Later it is how the last user is removed.
  if (users_ && users_->empty())
    throw std::invalid_argument{"cannot use " + options.users.string() + ": it names no user"};
}

http::ServerOptions Reception::server_options() {
  http::ServerOptions server = http::listening_on(options_->listen, "a relay", 8453);
  check_login(*options_, server.address);
  server.identity = http::make_identity("ifmap relay");
  server.files = {options_->cert, options_->key, options_->client_ca};
  server.takes_old_tls = options_->old_tls || http::is_loopback(server.address);
  server.body_limit = options_->max_request_size;
  server.uses_keepalive = true;
  server.on_refused = [this](const http::Peer& peer, const std::string& why) {
    logbook_->refused(peer.address(), why);
  };
  server.on_opened = [this](const std::shared_ptr<http::Peer>& peer) { on_opened(peer); };
  server.on_closed = [this](const http::Peer& peer) { on_closed(peer); };
  server.on_request = [this](const std::shared_ptr<http::Peer>& peer, http::Request request) {
    const std::shared_ptr<Caller> even_if_it_closes = callers_.at(peer.get());
    even_if_it_closes->receive(std::move(request));
  };
  return server;
}

void Reception::take_up_users() {
  const UsersPtr before = std::exchange(users_, users_file_.current());
  if (users_ == before) return;
  for (const auto& [key, caller] : Callers{callers_}) {
    if (caller->user && !users_->has_kept(*caller->user, *before)) caller->peer().close();
  }
}

/// At the limit, the oldest connection that has not logged in makes way. So strangers cannot keep a client
/// out, and no one can push out a client that is in. If all have logged in, one more is let in, to be told
/// why it cannot stay.
void Reception::on_opened(const std::shared_ptr<http::Peer>& peer) {
  take_up_users();
  if (callers_.size() >= options_->max_connections) {
    std::shared_ptr<Caller> oldest;
    for (const auto& [key, caller] : callers_) {
      if (!caller->user && (!oldest || caller->last_active() < oldest->last_active())) oldest = caller;
    }
    if (oldest) {
      logbook_->refused(oldest->peer().address(), why_it_is_full());
      oldest->peer().close();
    }
  }
  callers_[peer.get()] = std::make_shared<Caller>(
      peer, [this](Caller& caller, const http::Request& request) { on_request(caller, request); });
}

std::string Reception::why_it_is_full() const {
  return fmt::format("the relay has {} connections, which is its max-connections", options_->max_connections);
}

void Reception::on_closed(const http::Peer& peer) {
  if (const auto closed = callers_.extract(&peer)) service_->on_closed(*closed.mapped());
}

void Reception::on_request(Caller& caller, const http::Request& request) {
  if (!caller.user && callers_.size() > options_->max_connections) {
    logbook_->refused(caller.peer().address(), why_it_is_full());
    return caller.turn_away({503, {{"Content-Type", "text/plain"}}, why_it_is_full() + "\n"});
  }
  // A relay that followed itself would be "synced" for ever, with a graph that never changes.
  if (request.header("User-Agent") == own_client_) {
    return caller.answer(
        error_result({"AccessDenied", "this is the relay that this client feeds; give it the real servers"}));
  }
  if (request.method != "POST")
    return caller.turn_away({405, {{"Allow", "POST"}}, "this is an IF-MAP relay\n"});
  const Result<std::string> user =
      users_ ? users_->log_in(request.header("Authorization")) : caller.peer().certified_name();
  if (!user) {
    // Many clients send their password only once they are challenged.
    if (const std::string_view login = request.header("Authorization"); !login.empty())
      logbook_->refused(caller.peer().address(), user.error().message, users_->known_user_in(login));
    return caller.turn_away({401, {{"WWW-Authenticate", R"(Basic realm="ifmap")"}}, "the login is wrong\n"});
  }
  if (!caller.user) logbook_->admitted(caller.peer().address(), user.value());
  caller.user = user.value();
  service_->on_request(caller, request.body);
}

void Reception::sweep(TimePoint now) {
  std::vector<std::shared_ptr<Caller>> idle;
  for (const auto& [key, caller] : callers_) {
    if (caller->is_kept_waiting() || now - caller->last_active() < options_->idle_timeout) continue;
    // contrail-control never uses its first connection again, once it has subscribed on it.
    if (caller->peer().is_writing() || !service_->has_session(caller->session_id)) idle.push_back(caller);
  }
  for (const std::shared_ptr<Caller>& caller : idle) {
    if (caller->user && caller->peer().is_writing()) {
      logbook_->log(LogLevel::warning,
                    fmt::format("{} has not read its reply for {}", caller->peer().address(),
                                in_seconds(options_->idle_timeout)));
    }
    caller->peer().close();
  }
  take_up_users();
  for (const std::optional<FileNews>& news : {http_.check_files(), users_file_.check()}) {
    if (news) logbook_->log(client::level_of(*news), news->text);
  }
}

void Reception::describe(RelayStatus& status) const {
  status.url = url();
  status.pin = http_.pin();
  status.connections = callers_.size();
}

}  // namespace ifmap_v1::relay
