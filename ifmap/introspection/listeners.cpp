#include "ifmap/introspection/listeners.hpp"

#include <system_error>

namespace ifmap_v1::introspection {
namespace {

http::ServerOptions port_for(const Options& given) {
  http::ServerOptions options = http::listening_on(given.listen, "introspection", 8083);
  options.files = {given.cert, given.key};
  return options;
}

Exposure exposure_of(const Options& options) {
  if (options.listen.empty()) return Exposure::no_port;
  const http::ServerOptions port = port_for(options);
  if (http::is_loopback(port.address))
    return port.has_tls() ? Exposure::tls_on_loopback : Exposure::plain_on_loopback;
  return port.has_tls() ? Exposure::tls_on_a_network : Exposure::plain_on_a_network;
}

}  // namespace

Listeners::Listeners(Client& client, const Options& options, std::unique_ptr<OwnerSocket> socket)
    : socket_{std::move(socket)}, routes_{client, options, exposure_of(options)} {
  if (!options.listen.empty()) on_port_.emplace(loop_, answering(Caller::anyone, port_for(options)));
  if (socket_) on_socket_.emplace(loop_, answering(Caller::owner, {.unix_socket = &socket_->descriptor()}));
  thread_.emplace(loop_, [this] {
    if (on_port_) on_port_->start_afresh();
    if (on_socket_) on_socket_->start_afresh();
  });
}

Listeners::~Listeners() {
  socket_.reset();  // First, since a search may outlast the patience of whoever ends the process.
  is_ending_ = true;
}

http::ServerOptions Listeners::answering(Caller caller, http::ServerOptions options) {
  options.body_limit = 4096;
  options.bounds = http::Bounds{.lifetime = std::chrono::seconds{60}, .connections = 64};
  options.on_request = [this, caller](const std::shared_ptr<http::Peer>& peer, const http::Request& request) {
    if (may_take_long(request)) return queue_search(peer, request, caller);
    peer->answer(request, routes_.answer(request, caller));
  };
  return options;
}

void Listeners::queue_search(const std::shared_ptr<http::Peer>& peer, const http::Request& request,
                             Caller caller) {
  try {
    if (!search_thread_) search_thread_.emplace(searches_, [] {});
  } catch (const std::system_error&) {
    return peer->answer(request, {503, {{"Content-Type", "text/plain"}}, "out of memory or threads\n"});
  }
  searches_.post([this, asker = std::weak_ptr{peer}, request, caller] {
    if (is_ending_ || asker.expired()) return;
    loop_.post([asker, request, reply = routes_.answer(request, caller)] {
      if (const std::shared_ptr<http::Peer> waiting = asker.lock()) waiting->answer(request, reply);
    });
  });
}

}  // namespace ifmap_v1::introspection
