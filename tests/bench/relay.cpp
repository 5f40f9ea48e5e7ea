#include "tests/bench/relay.hpp"

#include <deque>
#include <future>
#include <thread>

#include <sys/wait.h>

#include "base/time.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/relay.hpp"
#include "ifmap/session.hpp"
#include "tests/bench/measuring.hpp"
#include "tests/support/observed.hpp"
#include "tests/support/raw_client.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::bench {
namespace {

using namespace std::chrono_literals;
using test::RawSession;

/// Subscribers only count the bytes, so that they are not what is measured.
constexpr std::size_t most_kept = 4096;

http::Credentials login_of(const std::string& user) { return {user, user}; }

/// A client with a relay, in a process of their own.
class RelayProcess {
 public:
  explicit RelayProcess(const ClientOptions& options) {
    auto& port = shared<std::atomic<std::uint16_t>>();
    process_ = start_child([&] {
      Client client{options};
      const relay::Server server{client, {.no_login = true, .idle_timeout = 1h}};
      sync(client);
      require(test::eventually([&] { return server.status().is_serving; }));
      port = http::parse_url(server.url()).port;
      std::this_thread::sleep_for(24h);
    });
    require(test::eventually([&] { return port != 0; }));
    url_ = "https://127.0.0.1:" + std::to_string(port);
  }
  RelayProcess(const RelayProcess&) = delete;
  RelayProcess& operator=(const RelayProcess&) = delete;
  ~RelayProcess() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

  [[nodiscard]] const std::string& url() const { return url_; }

  /// Its memory now, from which the peak is then counted.
  [[nodiscard]] double reset_peak() const {
    std::ofstream{"/proc/" + std::to_string(process_) + "/clear_refs"} << "5";
    return megabytes_in_use("VmRSS:", std::to_string(process_));
  }
  [[nodiscard]] double peak() const { return megabytes_in_use("VmHWM:", std::to_string(process_)); }

 private:
  pid_t process_ = 0;
  std::string url_;
};

/// From the login to the last byte.
double time_snapshot(const std::string& url, protocol::Extension extension = protocol::Extension::none) {
  const TimePoint start = Clock::now();
  RawSession session{url, login_of("reader"), extension};
  session.subscribe();
  require(session.poll(most_kept).find("searchResult") != std::string::npos);
  const Seconds time = Clock::now() - start;
  session.ask(protocol::end_session());
  return time.count();
}

/// Subscribers that are up to date, and each have a poll held.
class Audience {
 public:
  Audience(std::string url, Control& upstream) : url_{std::move(url)}, upstream_{&upstream} {}

  void grow_to(std::size_t size) {
    while (sessions_.size() < size) {
      RawSession& session = sessions_.emplace_back(url_, login_of("reader"));
      session.subscribe();
      session.poll(most_kept);
      session.send_poll();
    }
  }

  /// From the upstream server's write until the last of them has it.
  double time_update() {
    std::this_thread::sleep_for(20ms);  // For the polls to arrive.
    ++upstream_->generation;
    send(*upstream_, Traffic::batch, 1);
    for (RawSession& session : sessions_)
      require(session.polls.receive().find("updateResult") != std::string::npos);
    const Seconds time = Clock::now() - upstream_->update_sent_at.load();
    for (RawSession& session : sessions_) session.send_poll();
    return time.count();
  }

  void print_updates(std::string_view name, const std::function<bool(std::size_t so_far)>& goes_on) {
    std::vector<double> times;
    while (goes_on(times.size())) times.push_back(time_update());
    fmt::print("| {} | {:.2f} ms, at worst {:.1f} ms of {} |\n", name, median(times) * 1e3,
               std::ranges::max(times) * 1e3, times.size());
  }
  void print_updates(std::string_view name) {
    print_updates(name, [](std::size_t so_far) { return so_far < 200; });
  }

 private:
  std::string url_;
  Control* upstream_;
  std::deque<RawSession> sessions_;
};

/// Contrail's irond needs it to send a snapshot in one reply, and stock irond refuses it.
protocol::Extension extension_of(const std::string& irond) {
  test::RawConnection connection{irond};
  connection.post(protocol::new_session(protocol::Extension::unsplit_replies).to_xml({}), login_of("reader"));
  const bool is_taken = connection.receive().find("newSessionResult") != std::string::npos;
  return is_taken ? protocol::Extension::unsplit_replies : protocol::Extension::none;
}

void compare_with_irond(std::size_t items, const std::string& irond) {
  const Tls any{.insecure = true};
  Session publisher = Session::open({irond, "api-server", "api-server", any, 10min}).value();
  publisher.purge().check();
  const std::vector<db::Item> all = mock::generate(items);
  for (std::size_t first = 0; first < items; first += 1000)
    publisher.publish(std::span{all}.subspan(first, std::min<std::size_t>(1000, items - first))).check();
  publisher.mark({}).check();

  const RelayProcess relay{{.servers = {irond},
                            .user = "control-node",
                            .password = "control-node",
                            .tls = any,
                            .probe_timeout = 10min}};
  const protocol::Extension extension = extension_of(irond);
  std::vector<double> direct;
  std::vector<double> relayed;
  for (int run = 0; run < 5; ++run) {
    direct.push_back(time_snapshot(irond, extension));
    relayed.push_back(time_snapshot(relay.url()));
  }
  fmt::print("| A snapshot from irond | {:.2f} s |\n", median(direct));
  fmt::print("| The same from a relay of it | {:.3f} s, {:.1f} times faster |\n", median(relayed),
             median(direct) / median(relayed));
}

/// In turns, since the machine's speed drifts by more than the difference.
void compare_with_no_cache(Audience& with_a_cache, std::size_t items, const mock::Certificate& certificate) {
  const ReplayServer upstream{items, certificate};
  const RelayProcess relay{{.servers = {upstream.url()}, .tls = {.pins = {certificate.pin}}}};
  Audience without{relay.url(), upstream.control()};
  without.grow_to(1);
  std::vector<double> recorded;
  std::vector<double> plain;
  for (int run = 0; run < 300; ++run) {
    recorded.push_back(with_a_cache.time_update());
    plain.push_back(without.time_update());
  }
  fmt::print("| An update with the journal, and without a cache | {:.2f} ms, {:.2f} ms: {:.0f}% more |\n",
             median(recorded) * 1e3, median(plain) * 1e3,
             100 * (median(recorded) - median(plain)) / median(plain));
}

void print_memory(std::string_view name, double before, double peak) {
  fmt::print("| {} | {:.0f} MB to {:.0f} MB, {:.0f}% more |\n", name, before, peak,
             100 * (peak - before) / before);
}

}  // namespace

void measure_relay(std::size_t items, const std::string& irond) {
  fmt::print("\n| A relay of {} items | |\n|---|--:|\n", items);
  if (!irond.empty() && items <= 100'000) compare_with_irond(items, irond);

  const mock::Certificate certificate = mock::make_certificate("benchmark");
  const ReplayServer upstream{items, certificate};
  const test::Scratch scratch;
  const RelayProcess relay{
      {.servers = {upstream.url()}, .tls = {.pins = {certificate.pin}}, .cache = scratch.path() / "cache"}};
  const double at_rest = relay.reset_peak();
  std::vector<double> times(5);
  for (double& time : times) time = time_snapshot(relay.url());
  fmt::print("| A snapshot | {:.3f} s |\n", median(times));
  print_memory("Memory meanwhile", at_rest, relay.peak());

  Audience audience{relay.url(), upstream.control()};
  audience.grow_to(1);
  audience.print_updates("An update to one subscriber");
  compare_with_no_cache(audience, items, certificate);
  const std::future<void> snapshots = std::async(std::launch::async, [&] {
    for (int run = 0; run < 5; ++run) time_snapshot(relay.url());
  });
  audience.print_updates("The same while another takes snapshots", [&](std::size_t so_far) {
    return so_far == 0 || snapshots.wait_for(0s) != std::future_status::ready;
  });

  // Each stops in a snapshot of another state, so they share nothing.
  const double before = relay.reset_peak();
  std::deque<RawSession> stuck;
  while (stuck.size() < 10) {
    stuck.emplace_back(relay.url(), login_of("reader")).subscribe();
    stuck.back().send_poll();
    audience.time_update();
  }
  std::this_thread::sleep_for(Seconds{10 * median(times)});  // Until all of them are stuck.
  audience.print_updates("The same while ten others have stopped reading");
  print_memory("Memory meanwhile", before, relay.peak());
  stuck.clear();

  if (items > 100'000) return;
  audience.grow_to(200);
  audience.print_updates("An update to 200 subscribers");
}

}  // namespace ifmap_v1::bench
