#include "base/http/server.hpp"

#include <array>
#include <deque>
#include <list>
#include <sstream>
#include <stdexcept>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/format.h>

#include "base/http/descriptor.hpp"
#include "base/http/dial.hpp"
#include "base/http/openssl.hpp"
#include "base/http/server_tls.hpp"

namespace ifmap_v1::http {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using boost::system::error_code;
using OnTransfer = std::function<void(error_code, std::size_t)>;

namespace {

constexpr std::uint32_t header_limit = 8 * 1024;

/// With no more requests after it.
std::string serialise_last(const Reply& reply, bool has_body) {
  beast::http::response_header<> head;
  head.result(reply.status);
  for (const auto& [name, value] : reply.headers) head.set(name, value);
  head.set(beast::http::field::content_length, std::to_string(reply.body.size()));
  head.set(beast::http::field::connection, "close");
  std::ostringstream text;
  text << head << (has_body ? reply.body : std::string_view{});
  return std::move(text).str();
}

}  // namespace

void Peer::answer(const Request& request, const Reply& reply) {
  write(serialise_last(reply, request.method != "HEAD"), [this] { close(); });
}

class Accepted final : public Peer, public std::enable_shared_from_this<Accepted> {
 public:
  using OnRequest = decltype(ServerOptions::on_request);
  using OnRefused = decltype(ServerOptions::on_refused);
  using OnClosed = std::function<void(const std::shared_ptr<Accepted>&)>;

  Accepted(Loop& loop, tcp::socket socket, asio::ssl::context& context, const ServerOptions& options,
           OnClosed on_closed)
      : stream_{std::move(socket), context},
        on_request_{options.on_request},
        on_refused_{options.on_refused},
        on_closed_{std::move(on_closed)},
        bounds_{options.bounds},
        body_limit_{options.body_limit},
        expiry_{loop} {
    if (options.unix_socket == nullptr) {
      error_code already_gone;
      const tcp::endpoint other_end = stream_.next_layer().remote_endpoint(already_gone);
      address_ = Url{.host = other_end.address().to_string(), .port = other_end.port()}.authority();
    }
    if (bounds_) expiry_.after(bounds_->lifetime, [this] { shared_from_this()->expire(); });
  }

  void start(bool tls) {
    if (is_closed()) return;
    tls_ = tls;
    if (!tls) return read();
    stream_.async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](error_code error) {
      if (reason_of(error) == SSL_R_HTTP_REQUEST) {
        self->tls_ = false;
        self->on_refused_ = {};  // It is most likely a health check.
        self->refuse(400, "this port speaks TLS; use https://");
        return self->read();
      }
      // A health check only connects, or leaves in the middle.
      if (reason_of(error) == SSL_R_UNSUPPORTED_PROTOCOL) {
        self->report_refusal("its version of TLS is too old");
      } else if (reason_of(error) != 0) {
        self->report_refusal("the TLS handshake has failed: " + error.message());
      }
      if (error) return self->close();
      self->read();
    });
  }

  void write(std::string bytes, std::function<void()> then) override {
    if (is_closed()) return;
    outgoing_.push_back({std::move(bytes), std::move(then)});
    if (outgoing_.size() == 1) write_first(0);
  }

  [[nodiscard]] bool is_writing() const override { return !outgoing_.empty(); }

  void close() override {
    if (is_closed()) return;
    error_code ignored;
    std::ignore = stream_.next_layer().close(ignored);
    for (Outgoing& unsent : outgoing_) unsent.then = {};
    on_closed_(shared_from_this());
  }

  std::string certified_name() override {
    const X509* certificate = SSL_get0_peer_certificate(stream_.native_handle());
    if (certificate == nullptr) return {};
    std::array<char, 256> name{};
    X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName, name.data(), name.size());
    return name.data();
  }

  [[nodiscard]] const std::string& address() const override { return address_; }

 private:
  struct Outgoing {
    std::string bytes;
    std::function<void()> then;
  };
  using Parser = beast::http::request_parser<beast::http::string_body>;

  [[nodiscard]] bool is_closed() const { return !stream_.next_layer().is_open(); }

  /// OpenSSL's, or 0 if the error is not from there.
  static int reason_of(error_code error) {
    if (error.category() != asio::error::get_ssl_category()) return 0;
    return ERR_GET_REASON(static_cast<unsigned long>(error.value()));
  }

  template <class Then>
  OnTransfer on_transfer(Then then) {
    return [self = shared_from_this(), then](error_code error, std::size_t bytes) {
      if (error || self->is_closed()) return self->close();
      then(bytes);
    };
  }

  void write_first(std::size_t offset) {
    OnTransfer next = on_transfer([this, offset](std::size_t bytes) {
      if (offset + bytes < outgoing_.front().bytes.size()) return write_first(offset + bytes);
      const std::function<void()> then = std::move(outgoing_.front().then);
      outgoing_.pop_front();
      if (!outgoing_.empty()) write_first(0);
      if (then) then();
    });
    const auto rest = asio::buffer(std::as_const(outgoing_.front().bytes)) + offset;
    if (tls_) {
      stream_.async_write_some(rest, std::move(next));
    } else {
      stream_.next_layer().async_write_some(rest, std::move(next));
    }
  }

  /// Reading goes on while a reply is owed: that is how a client that leaves a long poll is noticed.
  void read() {
    OnTransfer next = on_transfer([this](std::size_t bytes) {
      if (!is_refused_) received_.commit(bytes);
      parse();
      if (!is_closed() && (is_refused_ || !is_spent_)) read();
    });
    const auto space = received_.prepare(std::size_t{32} * 1024);
    if (tls_) {
      stream_.async_read_some(space, std::move(next));
    } else {
      stream_.next_layer().async_read_some(space, std::move(next));
    }
  }

  void parse() {
    while (received_.size() > 0 && !is_closed() && !is_spent_) {
      if (!parser_) {
        parser_ = std::make_unique<Parser>();
        parser_->header_limit(header_limit);
        parser_->body_limit(body_limit_);
      }
      error_code error;
      received_.consume(parser_->put(received_.data(), error));
      // Beast limits the headers and the body, but not a chunk's header or the trailer.
      constexpr std::size_t most_unparsed = std::size_t{64} * 1024;
      if (error == beast::http::error::need_more && received_.size() <= most_unparsed) return;
      if (error) return refuse_for(error);
      if (parser_->is_done()) {
        deliver(std::exchange(parser_, nullptr)->release());
      } else if (parser_->is_header_done() && received_.size() == 0) {
        invite_the_body(parser_->get());
      }
    }
  }

  /// A client that asks for this sends its body only afterwards, or after a pause.
  void invite_the_body(Parser::value_type& message) {
    if (message.erase(beast::http::field::expect) > 0 && !is_writing())
      write("HTTP/1.1 100 Continue\r\n\r\n", {});
  }

  void refuse_for(error_code error) {
    using Fault = beast::http::error;
    if (error == Fault::body_limit)
      return refuse(413, fmt::format("a request may have {} bytes", body_limit_));
    if (error == Fault::header_limit || error == Fault::need_more)
      return refuse(431, fmt::format("a request's headers may have {} bytes", header_limit));
    refuse(400, "this port takes HTTP/1.0 and 1.1, and the request is neither: " + error.message());
  }

  /// What the client still sends is read and dropped for a while. Closing with bytes unread would reset the
  /// connection, and the answer could be lost.
  void refuse(unsigned status, const std::string& why) {
    if (is_writing()) return close();  // The answer would land in the middle of another.
    is_spent_ = is_refused_ = true;
    report_refusal(why);
    expiry_.after(std::chrono::seconds{2}, [this] { shared_from_this()->close(); });
    write(serialise_last({status, {{"Content-Type", "text/plain"}}, why + "\n"}, true), [this] {
      error_code ignored;
      std::ignore = stream_.next_layer().shutdown(tcp::socket::shutdown_send, ignored);
    });
  }

  void expire() {
    const std::string lifetime = in_seconds(bounds_.value().lifetime);
    if (!parser_ && !is_spent_) return close();  // It has asked nothing.
    if (!is_spent_) return refuse(408, "a request must arrive within " + lifetime);
    refuse(503, "the answer has taken longer than " + lifetime);
  }

  void report_refusal(const std::string& why) {
    if (on_refused_ && !is_closed()) on_refused_(*this, why);
  }

  void deliver(Parser::value_type message) {
    const auto has_other = [&](beast::http::field coding, std::string_view known) {
      return !message[coding].empty() && !beast::iequals(message[coding], known);
    };
    if (has_other(beast::http::field::content_encoding, "identity") ||
        has_other(beast::http::field::transfer_encoding, "chunked"))
      return refuse(415, "a request must not be compressed");
    Request request{
        message.method_string(), message.target(), {}, std::move(message.body()), message.keep_alive()};
    for (const auto& field : message) request.headers.emplace_back(field.name_string(), field.value());
    is_spent_ = bounds_.has_value();
    on_request_(shared_from_this(), std::move(request));
  }

  asio::ssl::stream<tcp::socket> stream_;
  OnRequest on_request_;
  OnRefused on_refused_;
  OnClosed on_closed_;
  std::optional<Bounds> bounds_;
  std::uint64_t body_limit_;
  std::string address_;
  Timer expiry_;
  bool is_spent_ = false;  ///< No further request is taken.
  bool is_refused_ = false;
  bool tls_ = false;
  beast::flat_buffer received_;
  std::unique_ptr<Parser> parser_;
  std::deque<Outgoing> outgoing_;
};

class Server::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(Loop& loop, ServerOptions options)
      : loop_{&loop},
        options_{std::move(options)},
        context_{rotating_context(options_)},
        acceptor_{*loop.context()},
        retry_{loop} {
    url_ = {.tls = options_.has_tls(), .host = options_.address, .port = options_.port};
    if (options_.unix_socket != nullptr) {
      // Asio needs the protocol only for addresses, so the types of TCP serve for any stream.
      acceptor_.assign(tcp::v4(), fcntl(options_.unix_socket->number(), F_DUPFD_CLOEXEC, 0));
      return;
    }
    bind();
    url_.port = acceptor_.local_endpoint().port();
  }

  [[nodiscard]] const Url& url() const { return url_; }
  [[nodiscard]] const ServerContext& context() const { return context_; }

  void listen() {
    if (std::exchange(listening_, true)) return;
    acceptor_.listen();
    accept();
  }

  void shut() {
    close();
    bind();
  }

  void close() {
    listening_ = false;
    retry_.cancel();
    error_code ignored;
    std::ignore = acceptor_.close(ignored);
    for (const auto& peer : std::exchange(peers_, {})) peer->close();
  }

  void start_afresh() {
    retry_.cancel();
    acceptor_.cancel();
    for (const auto& peer : std::exchange(peers_, {})) peer->close();
    accept();
  }

  void forget_handlers() { options_.on_closed = {}; }

 private:
  void bind() {
    const tcp::endpoint endpoint{asio::ip::make_address(url_.host), url_.port};
    acceptor_.open(endpoint.protocol());
    keep_from_children(acceptor_.native_handle());
    acceptor_.set_option(tcp::acceptor::reuse_address{true});
    acceptor_.bind(endpoint);
  }

  void accept() {
    acceptor_.async_accept([self = shared_from_this()](error_code error, tcp::socket socket) {
      if (!self->listening_ || error == asio::error::operation_aborted) return;
      // Out of descriptors, most likely. Trying again at once would spin.
      if (error)
        return self->retry_.after(std::chrono::milliseconds{100}, [&listener = *self] { listener.accept(); });
      self->admit(std::move(socket));
      self->accept();
    });
  }

  void admit(tcp::socket socket) {
    keep_from_children(socket.native_handle());
    if (options_.uses_keepalive) keep_alive(socket, std::chrono::minutes{2});
    error_code ignored;
    std::ignore = socket.set_option(tcp::no_delay{!options_.uses_nagle}, ignored);
    // Every peer is closed before we go, and a closed one calls nothing.
    const auto peer = std::make_shared<Accepted>(*loop_, std::move(socket), *context_.current(), options_,
                                                 [this](const std::shared_ptr<Accepted>& closed) {
                                                   peers_.remove(closed);
                                                   if (options_.on_closed) options_.on_closed(*closed);
                                                 });
    peers_.push_back(peer);
    if (options_.bounds && peers_.size() > options_.bounds->connections) {
      const std::shared_ptr<Accepted> oldest = peers_.front();
      oldest->close();
    }
    if (options_.on_opened) options_.on_opened(peer);
    if (!options_.on_accept || options_.on_accept()) peer->start(url_.tls);
  }

  Loop* loop_;
  ServerOptions options_;
  Url url_;
  ServerContext context_;  ///< Open connections keep OpenSSL's part of an older one alive.
  tcp::acceptor acceptor_;
  Timer retry_;
  bool listening_ = false;
  std::list<std::shared_ptr<Accepted>> peers_;
};

ServerOptions listening_on(const std::string& place, std::string_view who, std::uint16_t example_port) {
  const std::optional<HostAndPort> parsed = HostAndPort::parse(place);
  if (!parsed) {
    throw std::invalid_argument{fmt::format(
        "{0} needs ADDRESS:PORT, such as 127.0.0.1:{1} or [::1]:{1}, not '{2}'", who, example_port, place)};
  }
  return {.address = parsed->host == "localhost" ? "127.0.0.1" : parsed->host, .port = parsed->port};
}

bool is_loopback(std::string_view address) {
  error_code not_an_address;
  return asio::ip::make_address(address, not_an_address).is_loopback();
}

Server::Server(Loop& loop, ServerOptions options) {
  const std::string place = Url{.host = options.address, .port = options.port}.authority();
  try {
    listener_ = std::make_shared<Listener>(loop, std::move(options));
    listener_->listen();
  } catch (const boost::system::system_error& error) {
    throw std::invalid_argument{"cannot listen on " + place + ": " + error.code().message()};
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): shared_from_this() cannot fail while the listener has its peers
Server::~Server() {
  listener_->forget_handlers();
  listener_->close();
}

const Url& Server::url() const { return listener_->url(); }
std::string Server::pin() const {
  return fingerprint(*SSL_CTX_get0_certificate(listener_->context().current()->native_handle()));
}
std::optional<FileNews> Server::check_files() const { return listener_->context().check(); }
void Server::shut() { listener_->shut(); }
void Server::start_afresh() { listener_->start_afresh(); }
void Server::reopen() { listener_->listen(); }

}  // namespace ifmap_v1::http
