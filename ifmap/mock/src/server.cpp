#include "ifmap/mock/server.hpp"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "ifmap/mock/src/hosting.hpp"
#include "ifmap/mock/src/service.hpp"
#include "ifmap/mock/src/wire.hpp"
#include "ifmap/protocol/marker_item.hpp"

namespace ifmap_v1::mock {

Certificate make_certificate(const std::string& name) {
  http::Identity identity = http::make_identity(name);
  return {std::move(identity.certificate_pem), std::move(identity.key_pem), std::move(identity.fingerprint)};
}

/// Joins the Service to HTTP, on one thread that everything runs on.
class Server::Impl {
 public:
  explicit Impl(const Options& options)
      : options_{options},
        certificate_{make_certificate("ifmap mock")},
        wire_{loop_, options, counters_},
        http_{
            loop_,
            {.address = loopback_only(options.address),
             .port = options.port,
             .identity = http::Identity{certificate_.certificate_pem, certificate_.key_pem, certificate_.pin},
             .client_ca_pem = options.client_ca_pem,
             .uses_nagle = options.dialect == Dialect::embedded,
             .on_accept = [this] { return on_accept(); },
             .on_request = [this](const auto& peer,
                                  const http::Request& request) { on_request(peer, request); },
             .on_closed = [this](const http::Peer& peer) { on_closed(peer); }}} {
    forget_everything();
    thread_ = std::thread{[this] { loop_.run(); }};
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    loop_.quit();
    thread_.join();
  }

  /// Runs `task` on the server's thread, and waits for it.
  void run(const std::function<void()>& task) {
    run_on(loop_, [&] {
      task();
      after_event(Activity::change);
    });
  }

  Service& service() { return *service_; }
  Wire& wire() { return wire_; }
  http::Server& http() { return http_; }
  [[nodiscard]] const Certificate& certificate() const { return certificate_; }
  [[nodiscard]] std::array<db::Item, 1> marker(const Marker& marker) const {
    return {protocol::marker_item(marker, options_.root)};
  }

  void forget_everything() {
    refill_timer_.cancel();
    service_ = std::make_unique<Service>(
        options_, counters_,
        [this](ConnectionId connection, std::string_view operation, std::string envelope) {
          if (const auto peer = peers_.find(connection); peer != peers_.end()) {
            wire_.send(peer->second, operation, std::move(envelope));
          }
        });
  }

  void close_idle_connections() {
    for (const auto& [connection, peer] : std::map{peers_}) {
      if (!service_->carries_polls(connection) && !peer->is_writing()) peer->close();
    }
  }

  struct Refill {
    std::vector<db::Item> items;
    std::size_t batch;
    Duration interval;
    std::optional<Marker> marker;
  };

  void refill(const std::shared_ptr<const Refill>& plan, std::size_t done) {
    const std::span<const db::Item> rest = std::span{plan->items}.subspan(done);
    const std::size_t count = std::min(plan->batch, rest.size());
    service_->publish(rest.first(count));
    if (count < rest.size()) {
      refill_timer_.after(plan->interval, [this, plan, next = done + count] { refill(plan, next); });
    } else if (const std::optional<Marker>& last = plan->marker) {
      service_->publish(marker(*last));
    }
    after_event(Activity::change);
  }

  bool wait_until(const std::function<bool(const Counters&)>& condition,
                  std::chrono::milliseconds timeout) const {
    std::unique_lock lock{mutex_};
    return counted_.wait_for(lock, timeout, [&] { return condition(shared_counters_); });
  }

  Counters counters() const {
    const std::lock_guard lock{mutex_};
    return shared_counters_;
  }

 private:
  enum class Activity : std::uint8_t { request, change };

  bool on_accept() {
    ++counters_.connections;
    const bool hangs = wire_.strikes(Fault::Kind::hang, "handshake");
    share_counters();
    return !hangs;
  }

  std::optional<std::string> authenticate(http::Peer& peer, const http::Request& request) const {
    if (!options_.client_ca_pem.empty()) return peer.certified_name();
    constexpr std::string_view scheme = "Basic ";
    const std::string_view header = request.header("Authorization");
    if (!header.starts_with(scheme)) return std::nullopt;
    const auto [user, password] = http::decode_basic(header.substr(scheme.size()));
    const auto known = options_.users.find(user);
    const bool is_right = known == options_.users.end() ? options_.users.empty() : known->second == password;
    return is_right && !user.empty() ? std::optional{user} : std::nullopt;
  }

  void on_request(const std::shared_ptr<http::Peer>& peer, const http::Request& request) {
    const std::string_view action = request.header("SOAPAction");
    const std::optional<std::string> user = authenticate(*peer, request);
    if (!user) {
      Wire::send_unauthorized(*peer);
    } else if (!wire_.intercept(*peer, action)) {
      peers_.emplace(peer.get(), peer);
      service_->handle({peer.get(), *user, action, request.body});
    }
    after_event(Activity::request);
  }

  void on_closed(const http::Peer& peer) {
    peers_.erase(&peer);
    service_->on_closed(&peer);
    after_event(Activity::request);
  }

  void after_event(Activity activity) {
    const bool waits_for_quiet = options_.dialect == Dialect::embedded;
    service_->answer_polls(waits_for_quiet ? 2 : 1);
    if (waits_for_quiet && (activity == Activity::change || !is_waiting_for_quiet_)) {
      is_waiting_for_quiet_ = true;
      quiet_timer_.after(std::chrono::seconds{1}, [this] {
        is_waiting_for_quiet_ = false;
        service_->answer_polls(1);
        share_counters();
      });
    }
    share_counters();
  }

  void share_counters() {
    service_->count_sessions();
    const std::lock_guard lock{mutex_};
    shared_counters_ = counters_;
    counted_.notify_all();
  }

  Options options_;
  Certificate certificate_;
  http::Loop loop_;
  Counters counters_;
  Wire wire_;
  std::unique_ptr<Service> service_;
  std::map<ConnectionId, std::shared_ptr<http::Peer>> peers_;
  http::Timer refill_timer_{loop_};
  http::Timer quiet_timer_{loop_};
  bool is_waiting_for_quiet_ = false;
  http::Server http_;

  mutable std::mutex mutex_;
  mutable std::condition_variable counted_;
  Counters shared_counters_;
  std::thread thread_;
};

Server::Server(const Options& options) : impl_{std::make_unique<Impl>(options)} {}
Server::~Server() = default;

std::string Server::url() const { return impl_->http().url().to_string(); }
const Certificate& Server::certificate() const { return impl_->certificate(); }

void Server::publish(std::span<const db::Item> items) {
  impl_->run([&] { impl_->service().publish(items); });
}

void Server::remove(std::span<const db::Item> items) {
  impl_->run([&] { impl_->service().remove(items); });
}

void Server::mark(const Marker& marker) { publish(impl_->marker(marker)); }
void Server::withdraw_marker() { remove(impl_->marker({})); }

void Server::purge() {
  impl_->run([&] { impl_->service().purge(); });
}

void Server::refill(std::vector<db::Item> items, std::size_t batch, std::chrono::milliseconds interval,
                    std::optional<Marker> marker) {
  if (batch == 0) throw std::invalid_argument{"a refill needs at least one item a batch"};
  check_identifiers(items);
  const auto plan = std::make_shared<const Impl::Refill>(
      Impl::Refill{std::move(items), batch, interval, std::move(marker)});
  impl_->run([&] { impl_->refill(plan, 0); });
}

void Server::stop() {
  impl_->run([&] {
    impl_->http().shut();
    impl_->forget_everything();
  });
}

void Server::start() {
  impl_->run([&] { impl_->http().reopen(); });
}

void Server::restart(std::span<const db::Item> items) {
  impl_->run([&] {
    impl_->http().shut();
    impl_->forget_everything();
    impl_->http().reopen();
    impl_->service().publish(items);
  });
}

void Server::end_sessions() {
  impl_->run([&] { impl_->service().end_sessions(); });
}

void Server::close_idle_connections() {
  impl_->run([&] { impl_->close_idle_connections(); });
}

void Server::inject(Fault fault) {
  impl_->run([&] { impl_->wire().inject(std::move(fault)); });
}

void Server::heal() {
  impl_->run([&] { impl_->wire().heal(); });
}

Counters Server::counters() const { return impl_->counters(); }

bool Server::wait_until(const std::function<bool(const Counters&)>& condition,
                        std::chrono::milliseconds timeout) const {
  return impl_->wait_until(condition, timeout);
}

}  // namespace ifmap_v1::mock
