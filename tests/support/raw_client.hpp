#pragma once

#include <csignal>
#include <stdexcept>
#include <string>
#include <tuple>

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "base/http/message.hpp"
#include "base/http/openssl.hpp"
#include "base/http/url.hpp"
#include "ifmap/protocol/requests.hpp"

namespace ifmap_v1::test {

/// A TLS connection that sends any bytes, and reads only when it is told to. It finds its way through a reply
/// by exact spellings, as contrail-control does.
class RawConnection {
 public:
  /// `client_pem` is a file with a certificate and its key.
  explicit RawConnection(const std::string& url, const std::string& client_pem = {},
                         int verification = SSL_VERIFY_NONE) {
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    SSL_CTX_set_verify(context_.get(), verification, nullptr);
    if (!client_pem.empty()) {
      SSL_CTX_use_certificate_chain_file(context_.get(), client_pem.c_str());
      SSL_CTX_use_PrivateKey_file(context_.get(), client_pem.c_str(), SSL_FILETYPE_PEM);
    }
    stream_.reset(BIO_new_ssl_connect(context_.get()));
    BIO_set_conn_hostname(stream_.get(), http::parse_url(url).authority().c_str());
    is_open_ = BIO_do_connect(stream_.get()) == 1;
    const int descriptor = static_cast<int>(BIO_get_fd(stream_.get(), nullptr));
    const timeval longest_wait{.tv_sec = 120};
    const int on = 1;
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &longest_wait, sizeof longest_wait);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }

  [[nodiscard]] bool has_connected() const { return is_open_; }

  void send(std::string_view bytes) {
    BIO_write(stream_.get(), bytes.data(), static_cast<int>(bytes.size()));
  }

  /// With no Host header.
  void post(std::string_view body, const http::Credentials& login) {
    send(
        fmt::format("POST / HTTP/1.1\r\nContent-length: {}\r\nContent-type: text/xml\r\nAuthorization: Basic "
                    "{}\r\n\r\n{}",
                    body.size(), http::encode_basic(login), body));
  }

  /// The next reply, with its headers. Empty if the connection ends first. Of a larger one, only the first
  /// `most_kept` bytes or so.
  std::string receive(std::size_t most_kept = std::string::npos) {
    std::string reply;
    std::size_t received = 0;
    for (std::size_t size = std::string::npos; received < size;) {
      const int length = BIO_read(stream_.get(), block_.data(), static_cast<int>(block_.size()));
      if (length <= 0) return {};
      received += static_cast<std::size_t>(length);
      if (reply.size() < most_kept) reply.append(block_, 0, static_cast<std::size_t>(length));
      if (size == std::string::npos) size = size_of(reply);
      if (received > size) throw std::runtime_error{"there are bytes after the reply"};
    }
    return reply;
  }

 private:
  static std::size_t size_of(const std::string& reply) {
    constexpr std::string_view header = "Content-Length: ";
    const std::size_t end_of_headers = reply.find("\r\n\r\n");
    if (end_of_headers == std::string::npos) return std::string::npos;
    return end_of_headers + 4 + std::stoull(reply.substr(reply.find(header) + header.size(), 20));
  }

  http::Owned<SSL_CTX, SSL_CTX_free> context_{SSL_CTX_new(TLS_client_method())};
  http::Owned<BIO, BIO_free_all> stream_;
  std::string block_ = std::string(std::size_t{16} * 1024, '\0');
  bool is_open_ = false;
};

inline std::string session_id_in(const std::string& reply) {
  constexpr std::string_view key = "session-id=\"";
  const std::size_t start = reply.find(key);
  if (start == std::string::npos) throw std::runtime_error{"there is no session: " + reply};
  return reply.substr(start + key.size(), reply.find('"', start + key.size()) - start - key.size());
}

/// A session on two such connections.
class RawSession {
 public:
  RawSession(const std::string& url, http::Credentials login,
             protocol::Extension extension = protocol::Extension::none)
      : commands{url}, polls{url}, login_{std::move(login)} {
    id = session_id_in(ask(protocol::new_session(extension)));
  }

  std::string ask(const protocol::Request& request) {
    commands.post(request.to_xml(id), login_);
    return commands.receive();
  }
  void subscribe() { ask(protocol::subscribe("root", {})); }
  void send_poll() { polls.post(protocol::poll().to_xml(id), login_); }
  std::string poll(std::size_t most_kept = std::string::npos) {
    send_poll();
    return polls.receive(most_kept);
  }

  RawConnection commands;
  RawConnection polls;
  std::string id;

 private:
  http::Credentials login_;
};

}  // namespace ifmap_v1::test
