#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <boost/json/value.hpp>

namespace l2gw {

/// A blocking client of OVSDB's JSON-RPC (RFC 7047), for the database hardware_vtep. It connects when it
/// needs to.
class Ovsdb {
 public:
  /// `address` is `unix:PATH` or `tcp:HOST:PORT`, or it throws std::invalid_argument. `monitored` names the
  /// columns of each table that has_news() is about.
  Ovsdb(const std::string& address, std::chrono::milliseconds timeout, boost::json::object monitored);
  Ovsdb(const Ovsdb&) = delete;
  Ovsdb& operator=(const Ovsdb&) = delete;
  ~Ovsdb();

  /// One result for each operation, and one more if the commit failed. Throws if there is no answer.
  boost::json::array transact(const boost::json::array& operations);
  /// Whether the connection has dropped, or a monitored column has changed, since the last call. It does not
  /// wait.
  bool has_news();

 private:
  class Connection;

  std::string address_;
  std::chrono::milliseconds timeout_;
  boost::json::object monitored_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace l2gw
