#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <system_error>
#include <thread>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <netinet/tcp.h>

#include "base/http/url.hpp"
#include "base/time.hpp"

namespace ifmap_v1::http {

using Endpoints = std::vector<boost::asio::ip::tcp::endpoint>;
using OnResolved = std::function<void(boost::system::error_code, Endpoints)>;

/// Calls back on `context`, unless that is gone by then. A name lookup cannot be cancelled and Asio's own
/// resolver waits for it at shutdown, so it gets a thread that nobody waits for.
inline void resolve(const std::shared_ptr<boost::asio::io_context>& context, const Url& url,
                    OnResolved done) {
  namespace asio = boost::asio;
  boost::system::error_code not_an_address;
  const asio::ip::address address = asio::ip::make_address(url.host, not_an_address);
  if (!not_an_address) {
    asio::post(*context, std::bind_front(std::move(done), not_an_address, Endpoints{{address, url.port}}));
    return;
  }
  const auto look_up = [weak = std::weak_ptr{context}, url, done] {
    asio::io_context own;
    boost::system::error_code error;
    using Resolver = asio::ip::tcp::resolver;
    const auto found =
        Resolver{own}.resolve(url.host, std::to_string(url.port), Resolver::numeric_service, error);
    if (const auto alive = weak.lock()) {
      asio::post(*alive, std::bind_front(done, error, Endpoints{found.begin(), found.end()}));
    }
  };
  try {
    // The task swallows what the lookup throws for want of memory. The caller's time limit then ends the
    // wait.
    std::thread{std::packaged_task<void()>{look_up}}.detach();
  } catch (const std::system_error& no_thread) {
    asio::post(*context, std::bind_front(std::move(done), no_thread.code(), Endpoints{}));
  }
}

/// Has the kernel notice within about `limit` that an idle connection's path is dead, which also keeps it in
/// the tables of firewalls. A probe on another connection shows neither.
inline void keep_alive(boost::asio::ip::tcp::socket& socket, Duration limit) {
  const auto set = [&](int level, int option, int value) {
    ::setsockopt(socket.native_handle(), level, option, &value, sizeof value);
  };
  constexpr int probes = 3;
  const auto step = std::chrono::ceil<std::chrono::seconds>(limit / (probes + 1)).count();
  const int seconds = static_cast<int>(std::clamp<decltype(step)>(step, 1, 60));
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, seconds);
  set(IPPROTO_TCP, TCP_KEEPINTVL, seconds);
  set(IPPROTO_TCP, TCP_KEEPCNT, probes);
  set(IPPROTO_TCP, TCP_NODELAY, 1);
}

/// Contrail's embedded server holds a reply's body back until its headers have been acknowledged, which Linux
/// would put off for 40 ms. The kernel forgets this setting, so it is needed before each read.
inline void acknowledge_at_once(boost::asio::ip::tcp::socket& socket) {
  const int on = 1;
  ::setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
}

}  // namespace ifmap_v1::http
