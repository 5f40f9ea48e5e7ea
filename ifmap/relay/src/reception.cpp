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

Reception::Reception(http::Loop& loop, const Options& options, Service& service, Journal& journal)
    : options_{&options},
      service_{&service},
      journal_{&journal},
      http_{loop, server_options()},
      tls_files_{{options.cert, options.key, options.client_ca},
                 [this](const WatchedFiles::Texts& texts) { use_tls_files(texts); },
                 journal},
      users_file_{{options.users},
                  [this](const WatchedFiles::Texts& texts) { use_users_file(texts.front()); },
                  journal} {}

http::ServerOptions Reception::server_options() {
  http::ServerOptions server = http::listening_on(options_->listen, "a relay", 8453);
  check_login(*options_, server.address);
  if (options_->cert.empty() && !options_->key.empty())
    throw std::invalid_argument{"the relay's key needs its certificate"};
  server.identity = own_identity_;
  server.body_limit = options_->max_request_size;
  server.uses_keepalive = true;
  server.on_refused = [this](const http::Peer& peer, const std::string& why) {
    journal_->refused(peer.address(), why);
  };
  server.on_opened = [this](const std::shared_ptr<http::Peer>& peer) { on_opened(peer); };
  server.on_closed = [this](const http::Peer& peer) { on_closed(peer); };
  server.on_request = [this](const std::shared_ptr<http::Peer>& peer, http::Request request) {
    const std::shared_ptr<Caller> even_if_it_closes = callers_.at(peer.get());
    even_if_it_closes->receive(std::move(request));
  };
  return server;
}

void Reception::use_tls_files(const WatchedFiles::Texts& texts) {
  const std::string& cert = texts.at(0);
  const std::string& key = options_->key.empty() ? cert : texts.at(1);
  pin_ = http_.present(options_->cert.empty() ? own_identity_ : http::Identity{cert, key}, texts.at(2));
}

void Reception::use_users_file(const std::string& text) {
  if (options_->users.empty()) return;
  Users users{text};
  // At the start that is a mistake. Later it is how the last user is removed.
  if (users.empty() && !users_) throw std::invalid_argument{"it names no user"};
  users_ = std::move(users);
  for (const auto& [key, caller] : Callers{callers_}) {
    if (caller->user && !users_->has(*caller->user)) caller->peer().close();
  }
}

/// At the limit, the oldest connection that has not logged in makes way. So strangers cannot keep a client
/// out, and no one can push out a client that is in.
void Reception::on_opened(const std::shared_ptr<http::Peer>& peer) {
  if (callers_.size() >= options_->max_connections) {
    std::shared_ptr<Caller> oldest;
    for (const auto& [key, caller] : callers_) {
      if (!caller->user && (!oldest || caller->last_active() < oldest->last_active())) oldest = caller;
    }
    http::Peer& loser = oldest ? oldest->peer() : *peer;
    journal_->refused(
        loser.address(),
        fmt::format("the relay has {} connections, which is its max-connections", callers_.size()));
    loser.close();
    if (!oldest) return;
  }
  callers_[peer.get()] = std::make_shared<Caller>(
      peer, [this](Caller& caller, const http::Request& request) { on_request(caller, request); });
}

void Reception::on_closed(const http::Peer& peer) {
  if (const auto closed = callers_.extract(&peer)) service_->on_closed(*closed.mapped());
}

void Reception::on_request(Caller& caller, const http::Request& request) {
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
    journal_->refused(caller.peer().address(), user.error().message);
    return caller.turn_away({401, {{"WWW-Authenticate", R"(Basic realm="ifmap")"}}, "the login is wrong\n"});
  }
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
      journal_->log(LogLevel::warning,
                    fmt::format("{} has not read its reply for {}", caller->peer().address(),
                                in_seconds(options_->idle_timeout)));
    }
    caller->peer().close();
  }
  tls_files_.check();
  users_file_.check();
}

void Reception::start_afresh() {
  http_.shut();
  http_.reopen();
}

void Reception::describe(RelayStatus& status) const {
  status.url = url();
  status.pin = pin_;
  status.connections = callers_.size();
}

}  // namespace ifmap_v1::relay
