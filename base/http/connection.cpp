#include "base/http/connection.hpp"

#include <sstream>
#include <utility>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/http/descriptor.hpp"
#include "base/http/dial.hpp"
#include "base/http/reply_parser.hpp"
#include "base/http/stream.hpp"

namespace ifmap_v1::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using boost::system::error_code;
using Kind = Failure::Kind;

std::string serialise(const Request& request, const Url& url) {
  beast::http::request<beast::http::empty_body> head;
  head.method_string(request.method);
  head.target(request.target);
  head.set(beast::http::field::host, url.authority());
  // Without it a server may compress, which costs irond more time than it saves.
  head.set(beast::http::field::accept_encoding, "identity");
  for (const auto& [name, value] : request.headers) head.set(name, value);
  head.content_length(request.body.size());
  std::ostringstream text;
  text << head.base() << request.body;
  return std::move(text).str();
}

bool is_end_of_stream(error_code error) { return error == asio::error::eof; }

/// OpenSSL's own words for the usual mistakes name neither the mistake nor the remedy.
std::string describe(error_code error) {
  if (error.category() != asio::error::get_ssl_category()) return error.message();
  switch (ERR_GET_REASON(static_cast<unsigned long>(error.value()))) {
    case SSL_R_WRONG_VERSION_NUMBER: return "it does not speak TLS; check the port and the URL's scheme";
    case SSL_R_UNSUPPORTED_PROTOCOL:
    case SSL_R_TLSV1_ALERT_PROTOCOL_VERSION: return "it speaks only a TLS older than 1.2";
    case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED: return "it wants a client certificate";
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA: return "it does not trust the authority of our client certificate";
    case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED: return "it says that our client certificate has expired";
    default: return error.message();
  }
}

}  // namespace

/// One TCP connection. It is never reopened, so a late completion cannot be taken for a newer one's.
class Connection::Socket : public std::enable_shared_from_this<Socket> {
 public:
  /// It connects to the first of `endpoints`, and looks the host up if there are none.
  explicit Socket(Connection& owner, Endpoints endpoints = {})
      : owner_{&owner},
        endpoints_{std::move(endpoints)},
        stream_{*owner.loop_->context()},
        watchdog_{*owner.loop_} {}

  [[nodiscard]] bool is_closed() const { return step_ == Step::closed; }
  [[nodiscard]] bool is_busy() const { return step_ != Step::idle && step_ != Step::closed; }
  [[nodiscard]] bool has_unread() const { return step_ == Step::reading || stream_.has_unread(); }
  /// Whether the other side has closed it, or spoken unasked, since the last reply.
  [[nodiscard]] bool is_stale() { return step_ == Step::idle && stream_.has_news(); }
  void note_progress() { last_progress_ = Clock::now(); }

  void send(Exchange exchange) {
    exchange_ = std::move(exchange);
    is_reused_ = step_ == Step::idle;
    if (is_reused_) return write_request();
    if (owner_->unix_socket_) return adopt(*owner_->unix_socket_);
    if (!endpoints_.empty()) return connect();
    enter(Step::resolving);
    Url place = owner_->url_;
    if (!owner_->only_address_.empty()) place.host = owner_->only_address_;
    resolve(owner_->loop_->context(), place,
            [weak = weak_from_this()](error_code error, Endpoints endpoints) {
              if (const auto self = weak.lock(); self && !self->is_closed())
                self->on_resolved(error, std::move(endpoints));
            });
  }

  void close() {
    step_ = Step::closed;
    watchdog_.cancel();
    error_code ignored;
    std::ignore = stream_.socket().close(ignored);
  }

 private:
  enum class Step : std::uint8_t {
    resolving,
    connecting,
    handshaking,
    writing,
    awaiting,
    reading,
    idle,
    closed
  };

  /// A completion handler that keeps us alive, and does nothing once we are closed.
  template <class Then>
  Stream::Handler on_transfer(Then then) {
    return [self = shared_from_this(), then](error_code error, std::size_t bytes) {
      if (!self->is_closed()) then(error, bytes);
    };
  }

  void on_resolved(error_code error, Endpoints endpoints) {
    if (error || endpoints.empty()) {
      fail(Kind::unreachable, "cannot resolve " + owner_->url_.host + ": " + error.message());
      return;
    }
    endpoints_ = std::move(endpoints);
    connect();
  }

  void connect() {
    enter(Step::connecting);
    stream_.socket().async_connect(endpoints_.front(), [self = shared_from_this()](error_code error) {
      if (!self->is_closed()) self->on_connected(error);
    });
  }

  void adopt(Descriptor& unix_socket) {
    // Asio needs the protocol only for addresses, so the types of TCP serve for any stream.
    error_code error;
    std::ignore = stream_.socket().assign(asio::ip::tcp::v4(), unix_socket.release(), error);
    asio::post(stream_.socket().get_executor(), [self = shared_from_this(), error] {
      if (!self->is_closed()) self->on_connected(error);
    });
  }

  void on_connected(error_code error) {
    if (error) return fail(Kind::unreachable, "cannot connect: " + error.message());
    keep_from_children(stream_.socket().native_handle());
    keep_alive(stream_.socket(), owner_->stall_limit_);
    if (!owner_->url_.tls) return write_request();
    enter(Step::handshaking);
    stream_.handshake(
        owner_->trust_.new_connection(owner_->url_.host),
        on_transfer([this](error_code result, std::size_t /*bytes*/) { on_handshake(result); }));
  }

  void on_handshake(error_code error) {
    if (is_end_of_stream(error))
      return fail(Kind::closed, "the server closed the connection in the TLS handshake");
    if (error)
      return fail(Kind::unreachable,
                  "TLS handshake failed: " + describe(error) + owner_->trust_.advice_on(error.value()));
    if (auto objection = owner_->trust_.objection(stream_.tls(), owner_->url_.host))
      return fail(Kind::untrusted, *objection);
    write_request();
  }

  void write_request() {
    if (exchange_.on_connected) {
      error_code ignored;
      exchange_.on_connected(exchange_.request,
                             stream_.socket().local_endpoint(ignored).address().to_string());
    }
    unsent_ = serialise(exchange_.request, owner_->url_);
    write(0);
  }

  void write(std::size_t offset) {
    if (offset == unsent_.size()) return await_reply();
    enter(Step::writing);
    auto next = on_transfer([this, offset](error_code error, std::size_t bytes) {
      if (error) return lost(error);
      write(offset + bytes);
    });
    stream_.write_some(std::string_view{unsent_}.substr(offset), std::move(next));
  }

  void await_reply() {
    unsent_ = {};
    start_parser();
    enter(Step::awaiting);
    read();
  }

  void start_parser() {
    parser_.emplace(
        [this](const ReplyHead& head) {
          if (!is_closed()) exchange_.on_head(head);
        },
        [this](std::string_view body) {
          if (!is_closed()) exchange_.on_body(body);
        });
    parser_->header_limit(exchange_.header_limit);
  }

  void read() {
    acknowledge_at_once(stream_.socket());
    auto next = on_transfer([this](error_code error, std::size_t bytes) { on_read(error, bytes); });
    stream_.read_some(received_.prepare(std::size_t{128} * 1024), std::move(next));
  }

  void on_read(error_code error, std::size_t bytes) {
    if (is_end_of_stream(error) && parser_.value().is_header_done() && parser_.value().need_eof())
      return finish(false);
    if (error) return lost(error);
    if (step_ == Step::awaiting) begin_reply();

    received_.commit(bytes);
    while (!error && received_.size() > 0 && !parser_.value().is_done()) {
      received_.consume(parser_.value().put(received_.data(), error));
      if (parser_.value().is_done() && parser_.value().is_interim()) start_parser();
    }
    if (is_closed()) return;
    // Beast itself would collect the header or the trailer of a chunk for ever.
    if (error == beast::http::error::header_limit ||
        (error == beast::http::error::need_more && received_.size() > exchange_.header_limit)) {
      return fail(Kind::malformed, "the HTTP headers are over the limit max-header-size (" +
                                       std::to_string(exchange_.header_limit) + ")");
    }
    if (error && error != beast::http::error::need_more) {
      return fail(Kind::malformed, "the reply is not valid HTTP: " + error.message());
    }
    const ReplyParser& parser = parser_.value();
    if (!parser.got_some() && received_.size() == 0) return await_the_final_reply();
    note_progress();  // After the handlers, whose time is not the server's.
    if (parser.is_done()) {
      finish(parser.keep_alive() && received_.size() == 0);
    } else {
      read();
    }
  }

  void begin_reply() {
    silent_since_ = last_progress_;
    if (!endpoints_.empty()) owner_->answering_address_ = endpoints_.front().address().to_string();
    enter(Step::reading);
    exchange_.on_open_reply(true);
  }

  /// An interim reply is no progress: a long poll may stay silent after it, and it buys a command no time.
  void await_the_final_reply() {
    step_ = Step::awaiting;
    last_progress_ = silent_since_;
    watch();
    exchange_.on_open_reply(false);
    read();
  }

  void finish(bool reusable) {
    if (reusable) {
      enter(Step::idle);
    } else {
      close();
    }
    std::exchange(exchange_, {}).on_done(std::nullopt);
  }

  void lost(error_code error) {
    const std::string what = is_end_of_stream(error) ? "the server closed the connection" : "connection lost";
    fail(Kind::closed, what + (step_ == Step::reading ? " in the middle of a reply" : "") +
                           (is_end_of_stream(error) ? "" : ": " + describe(error)));
  }

  void fail(Kind kind, std::string message) {
    Endpoints others = endpoints_to_try_after(kind);
    // That the next address is closed says less than what went wrong with one that was open.
    Failure failure{kind, std::move(message)};
    if (earlier_failure_ && step_ == Step::connecting) failure = *earlier_failure_;
    close();
    Exchange exchange = std::exchange(exchange_, {});
    if (others.empty()) return exchange.on_done(failure);

    const auto next = std::make_shared<Socket>(*owner_, std::move(others));
    if (!is_reused_) next->earlier_failure_ = std::move(failure);
    owner_->socket_ = next;
    next->send(std::move(exchange));
  }

  [[nodiscard]] Endpoints endpoints_to_try_after(Kind kind) const {
    const bool is_sent = step_ == Step::writing || step_ == Step::awaiting;
    if (endpoints_.empty()) return {};
    if (step_ == Step::reading || (is_sent && exchange_.resend != Resend::if_unanswered)) return {};
    // The other side may close an idle connection just as a request sets out.
    if (is_reused_) return kind == Kind::closed ? Endpoints{endpoints_.front()} : Endpoints{};
    if (kind == Kind::untrusted) return {};
    return {std::next(endpoints_.begin()), endpoints_.end()};
  }

  void enter(Step step) {
    step_ = step;
    note_progress();
    watch();
  }

  [[nodiscard]] std::optional<Duration> time_limit() const {
    if (!is_busy()) return std::nullopt;
    if (step_ == Step::awaiting) return exchange_.reply_within;
    // An address gets less time while there are others to try.
    if (step_ == Step::connecting || step_ == Step::handshaking)
      return owner_->stall_limit_ / static_cast<Duration::rep>(endpoints_.size());
    return owner_->stall_limit_;
  }

  /// Progress only moves `last_progress_`, so a fast download does not set a timer for each piece.
  void watch() {
    const std::optional<Duration> limit = time_limit();
    if (!limit) return watchdog_.cancel();
    const TimePoint due = last_progress_ + *limit;
    watchdog_.at(due, [this, due, limit = *limit] {
      const auto keep_alive_while_failing = shared_from_this();
      // If our own process was paused, the silence says nothing about the server.
      if (Clock::now() > due + std::chrono::seconds{1}) note_progress();
      if (Clock::now() < last_progress_ + limit) {
        watch();
      } else {
        on_stalled(limit);
      }
    });
  }

  void on_stalled(Duration limit) {
    const auto stalled = [&](const std::string& what) {
      fail(step_ == Step::awaiting ? Kind::unanswered : Kind::stalled,
           "timed out: " + what + " for " + in_seconds(limit));
    };
    switch (step_) {
      case Step::resolving: return stalled("no address of " + owner_->url_.host);
      case Step::connecting: return on_connected(asio::error::timed_out);
      case Step::handshaking: return stalled("no end to the TLS handshake");
      case Step::writing: return stalled("the server read nothing");
      case Step::awaiting: return stalled("no reply");
      default: return stalled("the reply stood still");
    }
  }

  Connection* owner_;  ///< It closes us before it goes.
  Endpoints endpoints_;
  std::optional<Failure> earlier_failure_;  ///< At an address before these.

  Stream stream_;
  Step step_ = Step::resolving;
  bool is_reused_ = false;  ///< It has carried an exchange before this one.
  TimePoint last_progress_;
  TimePoint silent_since_;  ///< Until the reply began.
  Timer watchdog_;

  Exchange exchange_;
  std::string unsent_;
  beast::flat_buffer received_;
  std::optional<ReplyParser> parser_;
};

Connection::Connection(Loop& loop, Url url, Trust trust, Duration stall_limit)
    : loop_{&loop}, url_{std::move(url)}, trust_{std::move(trust)}, stall_limit_{stall_limit} {}

Connection::Connection(Loop& loop, Descriptor unix_socket, Duration stall_limit)
    : Connection{loop, {.tls = false, .host = "localhost", .port = 80}, Trust{{}, {}}, stall_limit} {
  unix_socket_.emplace(std::move(unix_socket));
}

Connection::~Connection() { close(); }

void Connection::send(Exchange exchange) {
  if (is_busy() || (socket_ && exchange.resend != Resend::never && socket_->is_stale())) close();
  if (!socket_ || socket_->is_closed()) socket_ = std::make_shared<Socket>(*this);
  socket_->send(std::move(exchange));
}

void Connection::close() {
  if (socket_) std::exchange(socket_, nullptr)->close();
}

void Connection::extend_deadline() {
  if (socket_) socket_->note_progress();
}

bool Connection::is_busy() const { return socket_ && socket_->is_busy(); }
bool Connection::has_unread() const { return socket_ && socket_->has_unread(); }

}  // namespace ifmap_v1::http
