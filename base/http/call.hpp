#pragma once

#include <stop_token>
#include <variant>

#include "base/http/connection.hpp"

namespace ifmap_v1::http {

/// A connection whose exchanges run on the calling thread.
class BlockingConnection {
 public:
  /// `timeout` is for each step of an exchange, and twice that for all of it. After a request to stop, every
  /// exchange fails at once.
  BlockingConnection(Url url, Trust trust, Duration timeout, std::stop_token stop = {})
      : timeout_{timeout},
        stop_{std::move(stop)},
        connection_{loop_, std::move(url), std::move(trust), timeout} {}
  BlockingConnection(Descriptor unix_socket, Duration timeout)
      : timeout_{timeout}, connection_{loop_, std::move(unix_socket), timeout} {}

  std::variant<Reply, Failure> call(Request request, Resend resend = Resend::if_unsent);

 private:
  Duration timeout_;
  std::stop_token stop_;
  Loop loop_;
  Connection connection_;
};

}  // namespace ifmap_v1::http
