#include "ifmap/l2gw/link.hpp"

#include <atomic>
#include <functional>
#include <optional>
#include <regex>
#include <utility>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <poll.h>

#include "base/http/openssl.hpp"
#include "base/http/url.hpp"
#include "base/number.hpp"
#include "base/rotating.hpp"

namespace ifmap_v1::l2gw {

/// An address, taken apart.
struct Place {
  bool listens = false;
  bool has_tls = false;
  std::string path = {};
  std::string host = {};
  std::uint16_t port = 0;
};

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using std::chrono::milliseconds;
using Protocol = asio::generic::stream_protocol;

Place parse_place(const std::string& address) {
  if (address.starts_with("unix:") && address != "unix:") return {.path = address.substr(5)};
  if (address.starts_with("tcp:") || address.starts_with("ssl:")) {
    if (const std::optional<http::HostAndPort> device = http::HostAndPort::parse(address.substr(4)))
      return {.has_tls = address.starts_with("ssl:"), .host = device->host, .port = device->port};
  }
  std::smatch parts;
  if (std::regex_match(address, parts, std::regex{R"(p(tcp|ssl):(\d+)(?::\[?(.+?)\]?)?)"})) {
    const std::optional<std::uint16_t> port = number_in<std::uint16_t>(parts.str(2));
    if (port && parts[3].matched) return {true, parts[1] == "ssl", {}, parts.str(3), *port};
    if (port) {
      throw std::invalid_argument{"--vtep: say where the device dials in, as in " + address +
                                  ":192.0.2.5; 0.0.0.0 is every address of this host"};
    }
  }
  throw std::invalid_argument{
      "--vtep: expected unix:PATH, tcp:HOST:PORT, ssl:HOST:PORT, ptcp:PORT:ADDRESS or pssl:PORT:ADDRESS, "
      "not '" +
      address + "'"};
}

void load_tls(asio::ssl::context& context, const LinkOptions& options) {
  const auto load = [](const std::string& option, const std::filesystem::path& file, const auto& use) {
    if (file.empty()) throw std::invalid_argument{"TLS to the device needs " + option};
    error_code error;
    use(file.string(), error);
    if (error) throw std::invalid_argument{option + ": cannot use " + file.string() + ": " + error.message()};
  };
  // By default OpenSSL would ask for an encrypted key's pass phrase on the terminal.
  context.set_password_callback([](std::size_t, asio::ssl::context::password_purpose) { return ""; });
  load("--vtep-ca", options.ca,
       [&](const std::string& file, error_code& error) { return context.load_verify_file(file, error); });
  load("--vtep-cert", options.cert, [&](const std::string& file, error_code& error) {
    return context.use_certificate_chain_file(file, error);
  });
  load("--vtep-key", options.key.empty() ? options.cert : options.key,
       [&](const std::string& file, error_code& error) {
         return context.use_private_key_file(file, asio::ssl::context::pem, error);
       });
  context.set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  http::trust_without_a_root(*context.native_handle());
}

std::shared_ptr<asio::ssl::context> tls_for(const Place& place, const LinkOptions& options) {
  auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls);
  if (place.has_tls) {
    load_tls(*context, options);
  } else if (!options.ca.empty() || !options.cert.empty() || !options.key.empty()) {
    throw std::invalid_argument{"--vtep-ca, --vtep-cert and --vtep-key need an ssl: or pssl: address"};
  }
  return context;
}

void require(error_code error) {
  if (error == asio::error::eof || error == asio::ssl::error::stream_truncated)
    throw std::runtime_error{"it closed the connection"};
  if (error) throw std::runtime_error{error.message()};
}

}  // namespace

class Link::Impl {
 public:
  explicit Impl(LinkOptions options)
      : options_{std::move(options)},
        place_{parse_place(options_.address)},
        tls_{{options_.ca, options_.cert, options_.key},
             [options = options_, place = place_] { return tls_for(place, options); }} {
    if (place_.listens) listen();
  }

  [[nodiscard]] const std::string& address() const { return options_.address; }
  [[nodiscard]] bool is_listening() const { return place_.listens; }

  void open() {
    close();
    if (place_.listens) wait_for_a_caller();
    stream_ = std::make_unique<Stream>(io_, *tls_.current());
    if (place_.listens) {
      answer();
    } else {
      dial();
    }
    if (!place_.has_tls) return;
    const error_code error = await([this](const Done& done) {
      stream_->async_handshake(place_.listens ? Stream::server : Stream::client, done);
    });
    if (const long verdict = SSL_get_verify_result(stream_->native_handle()); verdict != X509_V_OK) {
      throw std::runtime_error{std::string{"untrusted certificate: "} +
                               X509_verify_cert_error_string(verdict)};
    }
    if (error) throw std::runtime_error{"TLS handshake failed: " + error.message()};
  }

  [[nodiscard]] bool has_caller(milliseconds within = {}) {
    pollfd waiting{acceptor_.native_handle(), POLLIN, 0};
    return place_.listens && poll(&waiting, 1, static_cast<int>(within.count())) > 0;
  }

  void stop_waiting() { is_stopping_ = true; }

  void close() {
    abort_all();
    stream_.reset();
    is_reading_ = false;
    read_.reset();
  }

  void send(std::string_view bytes) {
    require(await([&](const Done& done) {
      const Transferred sent = [done](error_code error, std::size_t /*size*/) { done(error); };
      if (place_.has_tls) return asio::async_write(*stream_, asio::buffer(bytes), sent);
      asio::async_write(stream_->next_layer(), asio::buffer(bytes), sent);
    }));
  }

  /// A read that outlasts the time is left under way, because TLS cannot take one up again halfway.
  std::string_view receive(milliseconds time) {
    if (!std::exchange(is_reading_, true)) {
      const Transferred keep = [this](error_code error, std::size_t size) { read_.emplace(error, size); };
      if (place_.has_tls) {
        stream_->async_read_some(asio::buffer(block_), keep);
      } else {
        stream_->next_layer().async_read_some(asio::buffer(block_), keep);
      }
    }
    run_until([this] { return read_.has_value(); }, time);
    if (!read_) return {};
    const auto [error, size] = *read_;
    read_.reset();
    is_reading_ = false;
    require(error);
    return std::string_view{block_}.substr(0, size);
  }

 private:
  using Stream = asio::ssl::stream<Protocol::socket>;
  using Done = std::function<void(error_code)>;
  using Transferred = std::function<void(error_code, std::size_t)>;

  void listen() {
    try {
      acceptor_ = tcp::acceptor{io_, {asio::ip::make_address(place_.host), place_.port}};
    } catch (const boost::system::system_error& error) {
      throw std::invalid_argument{"cannot listen on " + options_.address + ": " + error.code().message()};
    }
    std::string& address = options_.address;
    const std::size_t port = address.find(':') + 1;
    address.replace(port, address.find(':', port) - port, std::to_string(acceptor_.local_endpoint().port()));
  }

  void wait_for_a_caller() {
    const auto deadline = std::chrono::steady_clock::now() + options_.timeout;
    while (!has_caller(milliseconds{100})) {
      if (is_stopping_ || std::chrono::steady_clock::now() > deadline)
        throw std::runtime_error{"it has not called"};
    }
  }

  void answer() {
    tcp::socket caller{io_};
    const error_code error = await([&](const Done& done) { acceptor_.async_accept(caller, done); });
    require(error);
    stream_->next_layer() = std::move(caller);
  }

  void dial() {
    std::vector<Protocol::endpoint> endpoints;
    if (place_.path.empty()) {
      for (const auto& found : tcp::resolver{io_}.resolve(place_.host, std::to_string(place_.port)))
        endpoints.emplace_back(found.endpoint());
    } else {
      endpoints.emplace_back(asio::local::stream_protocol::endpoint{place_.path});
    }
    error_code error;
    for (const Protocol::endpoint& endpoint : endpoints) {
      stream_->next_layer().close();
      error = await([&](const Done& done) { stream_->next_layer().async_connect(endpoint, done); });
      if (!error) return;
    }
    require(error);
  }

  /// Runs the operation that `begin` starts to its end, or to the timeout.
  error_code await(const std::function<void(const Done&)>& begin) {
    std::optional<error_code> outcome;
    begin([&](error_code error) { outcome = error; });
    run_until([&] { return outcome.has_value(); }, options_.timeout);
    if (outcome) return *outcome;
    abort_all();
    return asio::error::timed_out;
  }

  void run_until(const std::function<bool()>& is_done, milliseconds time) {
    const auto deadline = std::chrono::steady_clock::now() + time;
    io_.restart();
    while (!is_done() && io_.run_one_until(deadline) > 0) {
    }
  }

  /// No handler is left afterwards.
  void abort_all() {
    if (stream_) stream_->next_layer().close();
    if (acceptor_.is_open()) acceptor_.cancel();
    io_.restart();
    io_.run();
  }

  LinkOptions options_;
  Place place_;
  asio::io_context io_;
  Rotating<std::shared_ptr<asio::ssl::context>> tls_;
  tcp::acceptor acceptor_{io_};
  std::unique_ptr<Stream> stream_;
  std::atomic<bool> is_stopping_ = false;

  /// Not an array. Boost.JSON 1.81 misreads input that ends at the address of its parser, and the end of a
  /// string is the string's own terminator, so no other object can be there.
  std::string block_ = std::string(65'536, '\0');
  bool is_reading_ = false;
  std::optional<std::pair<error_code, std::size_t>> read_;
};

Link::Link(LinkOptions options) : impl_{std::make_unique<Impl>(std::move(options))} {}
Link::~Link() = default;

const std::string& Link::address() const { return impl_->address(); }
bool Link::is_listening() const { return impl_->is_listening(); }
void Link::open() { impl_->open(); }
bool Link::has_caller() const { return impl_->has_caller(); }
void Link::stop_waiting() { impl_->stop_waiting(); }
void Link::close() { impl_->close(); }
void Link::send(std::string_view bytes) { impl_->send(bytes); }
std::string_view Link::receive(milliseconds time) { return impl_->receive(time); }

}  // namespace ifmap_v1::l2gw
