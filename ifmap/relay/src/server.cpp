#include <algorithm>
#include <future>
#include <optional>
#include <stdexcept>

#include <sys/resource.h>

#include "ifmap/client/client_access.hpp"
#include "ifmap/client/commit_listeners.hpp"
#include "ifmap/relay.hpp"
#include "ifmap/relay/src/reception.hpp"

namespace ifmap_v1::relay {
namespace {

/// The client's own sessions, its cache and introspection must always find a descriptor.
std::size_t descriptors_to_spare() {
  constexpr std::size_t reserve = 120;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur - std::min<std::size_t>(reserve, limit.rlim_cur / 2);
}

Options checked(Options options) {
  if (options.max_connections == 0 || options.max_sessions == 0 || options.max_request_size == 0)
    throw std::invalid_argument{"the relay's limits must be above zero"};
  checked_time(options.idle_timeout, "the idle timeout");
  options.max_connections = std::min(options.max_connections, descriptors_to_spare());
  return options;
}

}  // namespace

/// One thread serves all connections. Results are planned on others.
class Server::Impl {
 public:
  Impl(Client& client, const Options& options)
      : options_{checked(options)},
        logbook_{client.graph(), options_},
        service_{loop_, client, options_, logbook_},
        reception_{loop_, options_, service_, logbook_},
        listener_{ClientAccess::listeners_after_the_cache(client),
                  [this](const client::CommitNews& commit) { post(commit.after); }} {
    if (options_.max_connections < options.max_connections) {
      logbook_.log(LogLevel::warning, "the limit on open files leaves room for only " +
                                          std::to_string(options_.max_connections) + " connections");
    }
    reception_.keep_out(ClientAccess::user_agent(client));
    sweep();
    thread_.emplace(loop_, [this] { recover(); });
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() = default;

  [[nodiscard]] std::string url() const { return reception_.url(); }

  RelayStatus status() {
    const auto look = std::make_shared<std::packaged_task<RelayStatus()>>([this] {
      RelayStatus status;
      logbook_.describe(status);
      reception_.describe(status);
      service_.describe(status);
      return status;
    });
    std::future<RelayStatus> status = look->get_future();
    loop_.post([look] { (*look)(); });
    return status.get();
  }

 private:
  /// Any handler may have been cut short, so no connection or session can be trusted to go on.
  void recover() {
    service_.drop_sessions();
    reception_.start_afresh();
    sweep();
    logbook_.log(LogLevel::error, "ran out of memory, and has ended every session");
  }

  void post(Edition edition) {
    if (edition.may_be_cut_off) edition.marker.reset();  // Or it would pass for whole.
    loop_.post([this, shared = std::make_shared<const Edition>(std::move(edition))] {
      service_.on_edition(shared);
    });
  }

  void sweep() {
    const TimePoint now = Clock::now();
    sweeper_.at(now + std::min<Duration>(std::chrono::seconds{1}, options_.idle_timeout / 2),
                [this] { sweep(); });
    service_.sweep(now);
    reception_.sweep(now);
  }

  Options options_;
  http::Loop loop_;
  Logbook logbook_;
  Service service_;
  Reception reception_;
  http::Timer sweeper_{loop_};
  client::CommitListener listener_;
  std::optional<http::LoopThread> thread_;
};

Server::Server(Client& client, const Options& options) : impl_{std::make_unique<Impl>(client, options)} {
  ClientAccess::claim_the_cache(client);
}
Server::~Server() = default;
std::string Server::url() const { return impl_->url(); }
RelayStatus Server::status() const { return impl_->status(); }

}  // namespace ifmap_v1::relay
