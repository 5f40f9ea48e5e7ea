#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ifmap/entry.hpp"
#include "ifmap/limits.hpp"
#include "ifmap/marker.hpp"
#include "ifmap/query.hpp"
#include "ifmap/result.hpp"
#include "ifmap/tls.hpp"

namespace ifmap_v1 {

struct SessionOptions {
  std::string server;
  /// For Basic authentication. Leave it empty when `tls` has a client certificate.
  std::string user = {};
  std::string password = {};
  Tls tls = {};
  /// A request fails when no byte moves for this long.
  std::chrono::milliseconds timeout = std::chrono::seconds{30};
  Limits limits = {};
  /// Its first line takes the place of `password`.
  std::filesystem::path password_file = {};
};

/// One IF-MAP session, for publishers and tools. Every call blocks until the server has answered.
/// Use it from one thread at a time. After any failure but Cause::refused or Cause::bad_input, open a new
/// one.
class Session {
 public:
  /// Logs in, which on irond ends any other session of the same user. Bad options throw
  /// std::invalid_argument.
  static Result<Session> open(const SessionOptions& options);

  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  /// Only closes the connections. Call end() to release what the server keeps for the session at once.
  ~Session();

  [[nodiscard]] const std::string& publisher_id() const;

  // Each of these three is one atomic request. Updates and deletes cannot be mixed in one, because Contrail's
  // build of irond would lose the deletes.
  Result<> publish(std::span<const db::Item> items, Lifetime lifetime = Lifetime::forever);
  /// Deletes by name: values are ignored, and a bag goes whole.
  Result<> remove(std::span<const db::Item> items);
  /// Tells subscribers without storing anything.
  Result<> notify(std::span<const db::Item> items);

  /// Deletes everything that this publisher has on the server.
  Result<> purge();

  /// Says that the server now holds the whole graph.
  Result<> mark(const Marker& marker, const db::NodeId& root = config_root());
  /// Takes that back. Do it before a reload.
  Result<> withdraw_marker(const db::NodeId& root = config_root());
  /// The marker, if the server has one that no reload has outdated.
  Result<std::optional<Marker>> marker(const db::NodeId& root = config_root());

  Result<std::vector<Entry>> search(const Query& query);

  /// `name` has 1 to 20 characters. The next poll brings the snapshot.
  Result<> subscribe(const std::string& name, const Query& query);
  Result<> unsubscribe(const std::string& name);
  /// The next results, in the order to apply them. Empty if none came within `wait`: the poll then stays open
  /// on the server, and the next call takes it up.
  Result<std::vector<Entry>> poll(std::chrono::milliseconds wait);

  Result<> renew();
  Result<> end();

 private:
  class Impl;
  explicit Session(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1
