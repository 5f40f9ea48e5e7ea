#pragma once

#include <cerrno>
#include <functional>
#include <string>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/write.hpp>
#include <openssl/err.h>
#include <poll.h>

#include "base/http/openssl.hpp"

namespace ifmap_v1::http {

/// A client's socket, with TLS or without. Asio's own TLS stream makes two system calls and two copies for
/// every record, so here OpenSSL reads the socket itself, and far ahead. It writes through us, or it would
/// raise SIGPIPE.
///
/// One operation at a time. Its handler runs later, never from inside the call, and must keep the stream
/// alive.
class Stream {
 public:
  using Error = boost::system::error_code;
  using Handler = std::function<void(Error, std::size_t)>;

  explicit Stream(boost::asio::io_context& context) : socket_{context} {}

  boost::asio::ip::tcp::socket& socket() { return socket_; }
  [[nodiscard]] const SSL& tls() const { return *tls_; }
  /// Whether the kernel or OpenSSL holds bytes, or a read has ended whose handler has yet to run.
  [[nodiscard]] bool has_unread() const {
    Error closed;
    return has_undelivered_ || socket_.available(closed) > 0 || (tls_ && SSL_has_pending(tls_.get()) == 1);
  }

  /// Between operations: whether anything has arrived, the end of the stream included.
  [[nodiscard]] bool has_news() {
    pollfd readable{socket_.native_handle(), POLLIN, 0};
    return failure_ || has_unread() || poll(&readable, 1, 0) > 0;
  }

  void handshake(SSL* owned, Handler done) {
    tls_.reset(owned);
    std::ignore = socket_.non_blocking(true, failure_);
    SSL_set_bio(owned, BIO_new_socket(socket_.native_handle(), BIO_NOCLOSE), BIO_new(BIO_s_mem()));
    SSL_set_read_ahead(owned, 1);
    SSL_set_default_read_buffer_len(owned, std::size_t{256} * 1024);
    drive([this] { return attempt(SSL_connect(tls_.get())) ? 1U : 0U; }, std::move(done));
  }

  void write_some(std::string_view bytes, Handler done) {
    if (!tls_) return socket_.async_write_some(boost::asio::buffer(bytes), std::move(done));
    const auto encrypt = [this, some = bytes.substr(0, std::size_t{64} * 1024)] {
      std::size_t written = 0;
      attempt(SSL_write_ex(tls_.get(), some.data(), some.size(), &written));
      return written;
    };
    drive(encrypt, std::move(done));
  }

  void read_some(boost::asio::mutable_buffer space, Handler done) {
    if (!tls_) return socket_.async_read_some(space, std::move(done));
    const auto decrypt = [this, space] {
      boost::asio::mutable_buffer rest = space;
      for (std::size_t read = 0;
           rest.size() > 0 && attempt(SSL_read_ex(tls_.get(), rest.data(), rest.size(), &read));)
        rest += read;
      has_undelivered_ = rest.size() < space.size();
      return space.size() - rest.size();
    };
    drive(decrypt, std::move(done));
  }

 private:
  /// Repeats `step`, which returns the bytes that it has moved, until it moves some or fails. What was read
  /// before a failure is delivered first.
  void drive(const std::function<std::size_t()>& step, Handler done) {
    ERR_clear_error();
    if (!socket_.is_open())
      failure_ = boost::asio::error::operation_aborted;  // Its number may be another's by now.
    const std::size_t moved = failure_ ? 0 : step();
    Handler then = [this, step, moved, done = std::move(done)](Error error, std::size_t /*sent*/) {
      has_undelivered_ = false;
      if (moved > 0) return done(error, moved);
      if (failure_ || error) return done(failure_ ? failure_ : error, 0);
      const auto again = [this, step, done](Error waited) {
        if (waited) return done(waited, 0);
        drive(step, done);
      };
      socket_.async_wait(boost::asio::socket_base::wait_read, std::function<void(Error)>{again});
    };
    outgoing_.resize(BIO_ctrl_pending(SSL_get_wbio(tls_.get())));
    BIO_read(SSL_get_wbio(tls_.get()), outgoing_.data(), static_cast<int>(outgoing_.size()));
    if (outgoing_.empty())
      return boost::asio::post(socket_.get_executor(), std::bind_front(std::move(then), Error{}, 0));
    boost::asio::async_write(socket_, boost::asio::buffer(outgoing_), std::move(then));
  }

  /// Whether a call of OpenSSL has succeeded. If it has done worse than wait, that is kept.
  bool attempt(int result) {
    const int system_cause = errno;
    const int kind = SSL_get_error(tls_.get(), result);
    if (kind == SSL_ERROR_NONE || kind == SSL_ERROR_WANT_READ) return kind == SSL_ERROR_NONE;
    const unsigned long cause = ERR_get_error();
    failure_ = boost::asio::error::eof;
    if (kind == SSL_ERROR_SYSCALL && system_cause != 0)
      failure_ = {system_cause, boost::system::system_category()};
    if (kind == SSL_ERROR_SSL && ERR_GET_REASON(cause) != SSL_R_UNEXPECTED_EOF_WHILE_READING)
      failure_ = {static_cast<int>(cause), boost::asio::error::get_ssl_category()};
    return false;
  }

  boost::asio::ip::tcp::socket socket_;
  Owned<SSL, SSL_free> tls_;
  std::string outgoing_;
  Error failure_;
  bool has_undelivered_ = false;
};

}  // namespace ifmap_v1::http
