#include "tests/bench/replay_server.hpp"

#include <array>
#include <csignal>
#include <thread>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <sys/wait.h>

#include "base/http/openssl.hpp"
#include "base/random_id.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "tests/bench/replies.hpp"

namespace ifmap_v1::bench {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::string one_result(std::string_view element, const db::Item& item) {
  return result(element, std::array{result_item({&item, 1})});
}

db::Item machine_at(const db::NodeId& node, std::size_t number) {
  return {node, db::NodeId{"virtual-machine", "vm-" + std::to_string(number)},
          contrail_metadata(node.type + "-virtual-machine")};
}

class Replay {
 public:
  Replay(std::size_t items, Marking marking, Control& control)
      : items_{snapshot_items(items, marking)}, control_{&control} {
    control.snapshot_bytes = whole_.size();
    for (std::size_t at = churn_.find(":vm-"); at != std::string::npos; at = churn_.find(":vm-", at + 1))
      churn_names_.push_back(at + 4);
  }

  /// Empty to hang up. `buffer` holds what was not rendered beforehand.
  std::string_view answer(const std::string& request, std::string& buffer) {
    const auto asks = [&](const std::string& operation) {
      return request.find(":" + operation + " ") != std::string::npos;
    };
    if (request.empty()) return whole_;
    if (asks("poll")) return poll(buffer);
    if (asks("renewSession") && request.find(id_) == std::string::npos)
      return buffer = response(R"(<errorResult errorCode="InvalidSessionID"/>)");
    if (asks("renewSession")) return buffer = has_hung() ? "" : response("<renewSessionResult/>");
    ++session_;
    if (asks("endSession")) return buffer = response("<endSessionResult/>");
    if (!asks("subscribe"))
      return buffer = response("<newSessionResult " + id_ +
                               R"( ifmap-publisher-id="peer" max-poll-result-size="2147483647"/>)");
    split(control_->piece_size);
    return buffer = response("<subscribeReceived/>");
  }

 private:
  /// If so, it returns only when that is over, and the client has long left.
  [[nodiscard]] bool has_hung() const {
    if (!control_->is_hung) return false;
    while (control_->is_hung) std::this_thread::sleep_for(1ms);
    return true;
  }

  /// Done once for each size, in a run that is not the best of its kind.
  void split(std::size_t piece_size) {
    next_piece_ = 0;
    if (std::exchange(piece_size_, piece_size) == piece_size) return;
    pieces_.clear();
    for (auto first = items_.begin(); piece_size > 0 && first != items_.end();) {
      auto last = first;
      for (std::size_t size = 0; last != items_.end() && size < piece_size; ++last) size += last->size();
      pieces_.push_back(
          poll_response(result(pieces_.empty() ? "searchResult" : "updateResult", {first, last})));
      first = last;
    }
  }

  std::string_view poll(std::string& buffer) {
    const std::size_t piece = next_piece_++;
    if (pieces_.empty() && piece == 0) return whole_;
    if (piece < pieces_.size()) return pieces_[piece];
    // The pause lets the client fall idle, as it is when a real update comes.
    for (const std::size_t session = session_;
         control_->traffic != Traffic::churn || control_->updates_wanted == 0;) {
      std::this_thread::sleep_for(1ms);
      if (session != session_ || has_hung()) return {};
      if (control_->updates_wanted > 0) break;
    }
    --control_->updates_wanted;
    if (control_->traffic == Traffic::hang_up) return {};
    if (control_->traffic == Traffic::churn) return next_churn();
    buffer = poll_response(update(updates_++));
    control_->update_sent_at = Clock::now();
    return buffer;
  }

  std::string update(std::size_t number) {
    const std::string_view coming_or_going = number % 2 == 0 ? "updateResult" : "deleteResult";
    switch (control_->traffic) {
      case Traffic::build_hub: updates_ = 0; return result("updateResult", machines(0, hub_size));
      case Traffic::hub_links: return one_result(coming_or_going, machine_at(hub(), hub_size));
      case Traffic::machines:
        return one_result(coming_or_going, machine_at(router(number / 2 % subgraph_count), hub_size));
      case Traffic::batch: return batch(control_->generation);
      default:
        return one_result(
            "updateResult",
            {router(number % subgraph_count),
             {},
             contrail_metadata("display-name", std::to_string(Clock::now().time_since_epoch().count()))});
    }
  }

  static std::string batch(std::uint64_t generation) {
    const db::Item edit{router(0), {}, contrail_metadata("display-name", std::to_string(generation))};
    return one_result("updateResult", edit) +
           one_result("updateResult", protocol::marker_item({"bench", generation}, config_root()));
  }

  /// One rendered reply, in which only the leading digits of the names move on.
  std::string_view next_churn() {
    ++churned_;
    for (std::size_t index = 0; const std::size_t at : churn_names_)
      churn_.replace(at, 7,
                     std::to_string(1'000'000 + churned_ + (index++ < churn_names_.size() / 2 ? 100 : 0)));
    return churn_;
  }

  static std::vector<std::string> machines(std::size_t first, std::size_t count) {
    std::vector<std::string> items;
    for (std::size_t number = first; number < first + count; ++number)
      items.push_back(result_item(std::array{machine_at(hub(), number)}));
    return items;
  }

  std::vector<std::string> items_;
  std::string whole_ = poll_response(result("searchResult", items_));
  Control* control_;
  /// Its own, or a client would take two of these servers for one.
  std::string id_ = "session-id=\"" + random_id() + "\"";
  std::vector<std::string> pieces_;
  std::size_t piece_size_ = 0;
  std::atomic<std::size_t> next_piece_ = 0;
  std::atomic<std::size_t> session_ = 0;
  std::size_t updates_ = 0;

  std::string churn_ = poll_response(result("updateResult", machines(1'000'000'000, 500)) +
                                     result("deleteResult", machines(1'000'000'000, 500)));
  std::vector<std::size_t> churn_names_;
  std::size_t churned_ = 0;
};

/// The body of the next request.
std::optional<std::string> read_request(BIO* connection) {
  beast::http::request_parser<beast::http::string_body> parser;
  parser.eager(true);
  std::array<char, 4096> block{};
  for (std::string received; !parser.is_done();) {
    const int length = BIO_read(connection, block.data(), block.size());
    if (length <= 0) return std::nullopt;
    received.append(block.data(), static_cast<std::size_t>(length));
    beast::error_code error;
    received.erase(0, parser.put(asio::buffer(received), error));
    if (error && error != beast::http::error::need_more) return std::nullopt;
  }
  return parser.release().body();
}

/// With blocking calls and large writes, which are faster than Asio's TLS stream.
void talk(asio::ip::tcp::socket socket, SSL_CTX* context, Replay& replay) {
  socket.set_option(asio::ip::tcp::no_delay{true});
  BIO* buffered = BIO_push(BIO_new(BIO_f_buffer()), BIO_new_socket(socket.native_handle(), BIO_NOCLOSE));
  BIO_set_write_buffer_size(buffered, 256L * 1024);
  const http::Owned<BIO, BIO_free_all> connection{BIO_new_ssl(context, 0)};
  SSL* tls = nullptr;
  BIO_get_ssl(connection.get(), &tls);
  SSL_set_bio(tls, BIO_new_socket(socket.native_handle(), BIO_NOCLOSE), buffered);
  std::string buffer;
  while (const std::optional<std::string> request = read_request(connection.get())) {
    const std::string_view reply = replay.answer(*request, buffer);
    std::size_t written = 0;
    if (reply.empty() || SSL_write_ex(tls, reply.data(), reply.size(), &written) != 1 ||
        BIO_flush(buffered) != 1)
      return;
  }
}

[[noreturn]] void serve(std::size_t items, Marking marking, const mock::Certificate& certificate,
                        Control& control) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  Replay replay{items, marking, control};
  asio::ssl::context tls{asio::ssl::context::tls_server};
  tls.use_certificate_chain(asio::buffer(certificate.certificate_pem));
  tls.use_private_key(asio::buffer(certificate.key_pem), asio::ssl::context::pem);
  SSL_CTX_clear_mode(tls.native_handle(), SSL_MODE_ENABLE_PARTIAL_WRITE);
  asio::io_context io;
  asio::ip::tcp::acceptor acceptor{io, {asio::ip::address_v4::loopback(), 0}};
  control.port = acceptor.local_endpoint().port();
  for (;;) std::thread{talk, acceptor.accept(), tls.native_handle(), std::ref(replay)}.detach();
}

}  // namespace

ReplayServer::ReplayServer(std::size_t items, const mock::Certificate& certificate, Marking marking)
    : process_{start_child([&] { serve(items, marking, certificate, *control_); })} {
  while (control_->port == 0) {
    if (waitpid(process_, nullptr, WNOHANG) != 0) throw std::runtime_error{"the server has failed"};
    std::this_thread::sleep_for(50ms);
  }
}

ReplayServer::~ReplayServer() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

}  // namespace ifmap_v1::bench
