#include "base/http/server.hpp"

#include <atomic>

#include "ifmap/introspection.hpp"
#include "ifmap/introspection/routes.hpp"

namespace ifmap_v1::introspection {
namespace {

http::ServerOptions place_for(const Options& given) {
  http::ServerOptions options = http::listening_on(given.listen, "introspection", 8083);
  options.files = {given.cert, given.key};
  options.body_limit = 4096;
  options.bounds = http::Bounds{.lifetime = std::chrono::seconds{60}, .connections = 64};
  return options;
}

Exposure exposure_of(const http::ServerOptions& place) {
  if (http::is_loopback(place.address))
    return place.has_tls() ? Exposure::tls_on_loopback : Exposure::plain_on_loopback;
  return place.has_tls() ? Exposure::tls_on_a_network : Exposure::plain_on_a_network;
}

}  // namespace

/// Searches have a thread to themselves. Or one would delay /healthz, and a supervisor might end the process.
class Server::Impl {
 public:
  Impl(Client& client, const Options& options, http::ServerOptions place)
      : routes_{client, options, exposure_of(place)}, http_{loop_, answering(std::move(place))} {}
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { is_ending_ = true; }

  [[nodiscard]] std::string url() const { return http_.url().to_string(); }
  [[nodiscard]] std::string limitation() const { return routes_.limitation(); }

 private:
  http::ServerOptions answering(http::ServerOptions options) {
    options.on_request = [this](const std::shared_ptr<http::Peer>& peer, const http::Request& request) {
      if (!may_take_long(request)) return peer->answer(request, routes_.answer(request));
      searches_.post([this, asker = std::weak_ptr{peer}, request] { search(asker, request); });
    };
    return options;
  }

  void search(const std::weak_ptr<http::Peer>& asker, const http::Request& request) {
    if (is_ending_ || asker.expired()) return;
    loop_.post([asker, request, reply = routes_.answer(request)] {
      if (const std::shared_ptr<http::Peer> peer = asker.lock()) peer->answer(request, reply);
    });
  }

  Routes routes_;
  std::atomic<bool> is_ending_ = false;
  http::Loop loop_;
  http::Loop searches_;
  http::Server http_;
  http::LoopThread search_thread_{searches_};
  http::LoopThread thread_{loop_};
};

Server::Server(Client& client, const Options& options)
    : impl_{std::make_unique<Impl>(client, options, place_for(options))} {}
Server::~Server() = default;
std::string Server::url() const { return impl_->url(); }
std::string Server::limitation() const { return impl_->limitation(); }

}  // namespace ifmap_v1::introspection
