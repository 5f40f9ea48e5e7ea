#include "ovsdb.hpp"

#include <array>
#include <optional>
#include <utility>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/write.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>

namespace l2gw {
namespace {

namespace asio = boost::asio;
namespace json = boost::json;
using boost::system::error_code;
using std::chrono::milliseconds;
using Endpoint = asio::generic::stream_protocol::endpoint;

constexpr const char* database = "hardware_vtep";

std::vector<Endpoint> endpoints_of(const std::string& address, asio::io_context& io) {
  if (address.starts_with("unix:")) return {asio::local::stream_protocol::endpoint{address.substr(5)}};
  const std::size_t colon = address.rfind(':');
  std::string host = address.substr(4, colon - 4);
  std::erase_if(host, [](char character) { return character == '[' || character == ']'; });
  std::vector<Endpoint> endpoints;
  for (const auto& found : asio::ip::tcp::resolver{io}.resolve(host, address.substr(colon + 1)))
    endpoints.emplace_back(found.endpoint());
  return endpoints;
}

}  // namespace

/// After any exception it is of no more use.
class Ovsdb::Connection {
 public:
  Connection(const std::string& address, milliseconds timeout) : timeout_{timeout} {
    error_code outcome;
    for (const Endpoint& endpoint : endpoints_of(address, io_)) {
      socket_.close();
      socket_.async_connect(endpoint, [&](error_code error) { outcome = error; });
      run_for(timeout_);
      if (!outcome) return;
    }
    require(outcome);
  }

  json::value call(std::string_view method, json::array parameters) {
    send({{"method", method}, {"params", std::move(parameters)}, {"id", ++last_id_}});
    const auto deadline = std::chrono::steady_clock::now() + timeout_;
    while (!reply_) {
      if (!receive(std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now())))
        require(asio::error::timed_out);
    }
    json::value reply = std::exchange(reply_, std::nullopt).value();
    if (!reply.at("error").is_null()) throw std::runtime_error{json::serialize(reply.at("error"))};
    return std::move(reply.at("result"));
  }

  bool has_news() {
    while (!has_news_ && receive(milliseconds{1})) {
    }
    return std::exchange(has_news_, false);
  }

 private:
  static void require(error_code error) {
    if (error == asio::error::operation_aborted) error = asio::error::timed_out;
    if (error)
      throw std::runtime_error{error == asio::error::eof ? "it closed the connection" : error.message()};
  }

  /// Ends the operation that has been begun, one way or the other.
  void run_for(milliseconds time) {
    io_.restart();
    if (io_.run_for(time); io_.stopped()) return;
    socket_.cancel();
    io_.run();
  }

  void send(const json::object& message) {
    const std::string text = json::serialize(message);
    error_code outcome;
    asio::async_write(socket_, asio::buffer(text),
                      [&](error_code error, std::size_t /*sent*/) { outcome = error; });
    run_for(timeout_);
    require(outcome);
  }

  /// Returns false if nothing came in that time.
  bool receive(milliseconds time) {
    if (time.count() <= 0) return false;
    error_code outcome;
    std::string_view bytes;
    socket_.async_read_some(asio::buffer(block_), [&](error_code error, std::size_t size) {
      outcome = error;
      bytes = {block_.data(), size};
    });
    run_for(time);
    if (outcome == asio::error::operation_aborted) return false;
    require(outcome);
    // Messages follow each other with nothing to part them.
    while (!bytes.empty()) {
      bytes.remove_prefix(parser_.write_some(bytes.data(), bytes.size()));
      if (!parser_.done()) continue;
      on_message(parser_.release().as_object());
      parser_.reset();
    }
    return true;
  }

  void on_message(const json::object& message) {
    const json::value* method = message.if_contains("method");
    if (method == nullptr) {
      if (message.at("id") == last_id_) reply_.emplace(message);
    } else if (*method == "echo") {
      send({{"result", message.at("params")}, {"error", nullptr}, {"id", message.at("id")}});
    } else {
      has_news_ = true;
    }
  }

  milliseconds timeout_;
  asio::io_context io_;
  asio::generic::stream_protocol::socket socket_{io_};
  std::array<char, 65'536> block_{};
  json::stream_parser parser_;
  std::int64_t last_id_ = 0;
  std::optional<json::value> reply_;
  bool has_news_ = false;
};

Ovsdb::Ovsdb(const std::string& address, milliseconds timeout, json::object monitored)
    : address_{address}, timeout_{timeout}, monitored_(std::move(monitored)) {
  const bool is_tcp = address.starts_with("tcp:") && address.rfind(':') > 4 && !address.ends_with(':');
  if (!is_tcp && (!address.starts_with("unix:") || address == "unix:"))
    throw std::invalid_argument{"--vtep: expected unix:PATH or tcp:HOST:PORT, not '" + address + "'"};
  for (auto& [table, columns] : monitored_)
    columns = json::object{{"columns", columns}, {"select", json::object{{"initial", false}}}};
}

Ovsdb::~Ovsdb() = default;

json::array Ovsdb::transact(const json::array& operations) {
  try {
    if (!connection_) {
      connection_ = std::make_unique<Connection>(address_, timeout_);
      connection_->call("monitor", {database, nullptr, monitored_});
    }
    json::array parameters = operations;
    parameters.emplace(parameters.begin(), database);
    return connection_->call("transact", std::move(parameters)).as_array();
  } catch (const std::exception& error) {
    connection_.reset();
    throw std::runtime_error{address_ + ": " + error.what()};
  }
}

bool Ovsdb::has_news() {
  try {
    return connection_ && connection_->has_news();
  } catch (const std::exception&) {
    connection_.reset();
    return true;
  }
}

}  // namespace l2gw
