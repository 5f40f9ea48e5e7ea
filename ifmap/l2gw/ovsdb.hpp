#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <boost/json/stream_parser.hpp>
#include <boost/json/value.hpp>

#include "ifmap/l2gw/link.hpp"

namespace ifmap_v1::l2gw {

/// What a device's database has. Columns have been added with almost every version.
class Schema {
 public:
  explicit Schema(boost::json::value description) : description_(std::move(description)) {}

  [[nodiscard]] std::string version() const;
  [[nodiscard]] bool has(std::string_view table, std::string_view column) const;
  /// Of the lists of columns in `wanted`, by table, those that exist.
  [[nodiscard]] boost::json::object existing(const boost::json::object& wanted) const;

 private:
  boost::json::value description_;
};

/// A blocking client of OVSDB's JSON-RPC (RFC 7047), for the database hardware_vtep. It connects when it
/// needs to, and throws if there is no answer.
class Ovsdb {
 public:
  /// `monitored` names the columns of each table that has_news() is about.
  Ovsdb(const LinkOptions& options, boost::json::object monitored);

  [[nodiscard]] Link& link() { return link_; }
  const Schema& schema();

  /// One result for each operation, and one more if the commit failed.
  boost::json::array transact(boost::json::array operations);
  /// The rows of each of these selects. Throws if the device refuses one.
  std::vector<boost::json::array> read(boost::json::array selects);

  /// Whether the connection has dropped, or a monitored column has changed, since the last call. It does not
  /// wait.
  bool has_news();

 private:
  void connect();
  Schema greet();
  [[noreturn]] void fail(const std::exception& error);
  void disconnect();
  boost::json::value call(std::string_view method, boost::json::array parameters);
  /// Returns false if nothing came in that time.
  bool receive(std::chrono::milliseconds time);
  void on_message(boost::json::value message);

  Link link_;
  std::chrono::milliseconds timeout_;
  boost::json::object monitored_;

  std::optional<Schema> schema_;  ///< Only while it is connected.
  boost::json::stream_parser parser_;
  std::int64_t last_id_ = 0;
  std::optional<boost::json::value> reply_;
  bool has_news_ = false;
};

}  // namespace ifmap_v1::l2gw
