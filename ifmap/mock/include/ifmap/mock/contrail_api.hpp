#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "ifmap/mock/server.hpp"

namespace ifmap_v1::mock {

enum class ApiFault : std::uint8_t {
  none,
  down,           ///< Refuses connections.
  hang,           ///< Takes requests, and answers none.
  error,          ///< Answers HTTP 500.
  not_found,      ///< Answers HTTP 404, as a proxy with a wrong path does.
  filtered,       ///< Hides every second object and the references to it, as from a login that is no admin.
  lagging,        ///< Goes on answering for the items that it has now, whatever hold() is given.
  other_cluster,  ///< Has only the objects next to the root, and with other UUIDs.
};

struct ApiOptions {
  std::string address = "127.0.0.1";            ///< Must be a loopback address.
  std::uint16_t port = 0;                       ///< 0 lets the kernel pick.
  std::optional<Certificate> certificate = {};  ///< Plain HTTP without one.
  /// If given, a request needs this login, or a token that the Keystone at `/v3` has given for it.
  std::string user = {};
  std::string password = {};
};

/// Totals since the API was made.
struct ApiCounters {
  std::size_t requests = 0;
  std::size_t tokens = 0;      ///< That its Keystone has given.
  std::size_t most_uuids = 0;  ///< In one request.
};

/// Contrail's REST API on loopback, as far as ifmap::contrail_api() uses it. It runs on its own thread from
/// construction, and every member may be called from any other. Bad options throw std::invalid_argument.
class ContrailApi {
 public:
  explicit ContrailApi(const ApiOptions& options = {});
  ContrailApi(const ContrailApi&) = delete;
  ContrailApi& operator=(const ContrailApi&) = delete;
  ~ContrailApi();

  [[nodiscard]] std::string url() const;

  /// Makes its database the objects that these items stand for. It tells no IF-MAP server.
  void hold(std::span<const db::Item> items);
  /// It lasts until the next call.
  void inject(ApiFault fault);
  void expire_tokens();

  [[nodiscard]] ApiCounters counters() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1::mock
