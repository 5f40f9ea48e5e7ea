#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "base/http/url.hpp"
#include "base/secret.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/contrail/embedded_server.hpp"
#include "ifmap/program/console.hpp"
#include "ifmap/program/daemon.hpp"
#include "ifmap/zookeeper.hpp"

namespace ifmap_v1::cli {
namespace {

/// The entry in ZooKeeper. Withdrawing it and making it anew tells clients that the server may have
/// restarted.
class Listing {
 public:
  Listing(zookeeper::Options options, discovery::Instance instance, ClientOptions client)
      : options_{std::move(options)},
        digest_{rotating_secret(options_.digest, std::exchange(options_.digest_file, {}))},
        instance_{std::move(instance)},
        client_{std::move(client)} {
    instance_.on_report = [this](std::string_view problem) {
      if (problem.empty()) {
        say(LogLevel::info, "listed");
      } else {
        say(LogLevel::warning, std::string{problem});
      }
    };
  }

  void list() {
    const std::lock_guard lock{mutex_};
    if (registration_ || is_closed_) return;
    options_.digest = digest_.current();
    registration_ = zookeeper::registration(options_, instance_);
    registration_->set_up();
    reason_.clear();
  }

  void withdraw(const std::string& reason) {
    const std::lock_guard lock{mutex_};
    registration_.reset();
    if (std::exchange(reason_, reason) != reason) say(LogLevel::warning, "not listed: " + reason);
  }

  void close() {
    const std::lock_guard lock{mutex_};
    is_closed_ = true;
    registration_.reset();
  }

 private:
  void say(LogLevel level, const std::string& what) const {
    client_.on_log(level, client_.servers.front() + ": " + what);
  }

  zookeeper::Options options_;
  Rotating<std::string> digest_;  ///< Here, so that the last good one outlives a registration.
  discovery::Instance instance_;
  ClientOptions client_;
  std::mutex mutex_;
  std::unique_ptr<discovery::Registration> registration_;
  std::string reason_;
  bool is_closed_ = false;
};

/// Logs in with a password that has been replaced, so that a mistake shows now. If that fails, the session
/// goes on.
void try_new_password(ClientOptions& client, const std::string& password, Session& session,
                      std::string& problem) {
  if (password == client.password) return;
  SessionOptions options = session_options(client, client.servers.front());
  options.password = password;
  Result<Session> fresh = Session::open(options);
  if (fresh) {
    client.password = password;
    session = std::move(fresh).value();
    problem.clear();
  } else if (std::exchange(problem, fresh.error().message) != fresh.error().message) {
    log(LogLevel::warning, "the new login fails on " + options.server + ": " + problem);
  }
}

/// Asking for the marker doubles as the liveness probe. Returns why the session ended.
Error follow_marker(ClientOptions client, const Rotating<std::string>& password, Listing& listing) {
  client.password = password.current();
  Result<Session> session = Session::open(session_options(client, client.servers.front()));
  if (!session) return session.error();
  Result<> fitness = refuse_if_embedded(session.value());
  // It stays in this one session, since the embedded server never forgets a login.
  for (; contrail::is_from_embedded_server(fitness); fitness = refuse_if_embedded(session.value())) {
    listing.withdraw(fitness.error().message);
    std::this_thread::sleep_for(client.probe_interval);
  }
  if (!fitness) return fitness.error();
  for (std::string login_problem;; std::this_thread::sleep_for(client.probe_interval)) {
    try_new_password(client, password.current(), session.value(), login_problem);
    const Result<std::optional<Marker>> marker = session->marker(client.root);
    if (!marker) return marker.error();
    if (marker.value()) {
      listing.list();
    } else {
      listing.withdraw("it has no valid end-of-RIB marker");
    }
  }
}

/// A file that is unusable at the start is a mistake. Later it is being replaced, and is tried again.
[[noreturn]] void keep_following(ClientOptions client, const Rotating<std::string>& password,
                                 Listing& listing) {
  client.password_file.clear();  // Unlike a session, `password` remembers the last good one.
  for (bool is_first = true;; is_first = false) {
    try {
      listing.withdraw(follow_marker(client, password, listing).message);
    } catch (const std::invalid_argument& error) {
      if (is_first) {
        log(LogLevel::error, error.what());
        std::quick_exit(static_cast<int>(Exit::bad_input));
      }
      listing.withdraw(error.what());
    }
    std::this_thread::sleep_for(client.probe_interval);
  }
}

}  // namespace

Exit run(const Register& command) {
  const StopSignals signals;
  Connection connection = command.connection;
  const zookeeper::Options ensemble = connection.zookeeper_options();
  connection.zookeeper.clear();
  const http::Url server = http::parse_https_url(command.url);
  connection.client.servers = {server.to_string()};
  const ClientOptions client = connection.client_options();
  const std::string id = command.id.empty() ? server.host + ":" + std::to_string(server.port) : command.id;
  Listing listing{ensemble, {connection.service, id, server.host, server.port}, client};

  const Rotating<std::string> password = Login::of(client).rotating_password();
  std::thread{[&] { keep_following(client, password, listing); }}.detach();

  keep_running(signals, Reader::needed);
  listing.close();
  // The other thread may be waiting for a hung server, and has nothing to finish.
  std::quick_exit(static_cast<int>(Exit::done));
}

}  // namespace ifmap_v1::cli
