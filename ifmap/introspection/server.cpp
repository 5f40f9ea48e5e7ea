#include "base/http/server.hpp"

#include <thread>

#include "base/number.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/introspection/routes.hpp"

namespace ifmap_v1::introspection {
namespace {

http::ServerOptions listening_on(const std::string& place) {
  const std::size_t colon = place.rfind(':');
  const std::optional<std::uint16_t> port =
      number_in<std::uint16_t>(std::string_view{place}.substr(colon + 1));
  if (colon == std::string::npos || colon == 0 || !port)
    throw std::invalid_argument{"introspection needs ADDRESS:PORT, such as 127.0.0.1:8083, not '" + place +
                                "'"};
  std::string address = place.substr(0, colon);
  std::erase_if(address, [](char character) { return character == '[' || character == ']'; });
  return {.address = address == "localhost" ? "127.0.0.1" : address,
          .port = *port,
          .bounds = http::Bounds{.body_size = 4096, .lifetime = std::chrono::seconds{60}, .connections = 64}};
}

}  // namespace

class Server::Impl {
 public:
  Impl(Client& client, const std::string& release_token, http::ServerOptions options)
      : routes_{client, release_token, options.address.starts_with("127.") || options.address == "::1"},
        http_{loop_, answering(std::move(options))} {}
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    loop_.quit();
    thread_.join();
  }

  [[nodiscard]] std::string url() const { return http_.url().to_string(); }

 private:
  http::ServerOptions answering(http::ServerOptions options) {
    options.on_request = [this](const std::shared_ptr<http::Peer>& peer, const http::Request& request) {
      peer->answer(request, routes_.answer(request));
    };
    return options;
  }

  Routes routes_;
  http::Loop loop_;
  http::Server http_;
  std::thread thread_{[this] { loop_.run(); }};
};

Server::Server(Client& client, const Options& options)
    : impl_{std::make_unique<Impl>(client, options.release_token, listening_on(options.listen))} {}
Server::~Server() = default;
std::string Server::url() const { return impl_->url(); }

}  // namespace ifmap_v1::introspection
