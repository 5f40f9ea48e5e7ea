#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ifmap/query.hpp"

namespace ifmap_v1::relay {

/// Becomes an errorResult.
class Refusal : public std::runtime_error {
 public:
  Refusal(const char* code, const std::string& text) : std::runtime_error{text}, code_{code} {}
  [[nodiscard]] const char* code() const { return code_; }

 private:
  const char* code_;
};

struct NameFilter {
  /// Nothing lets every name pass, and an empty list none.
  std::optional<std::vector<MetadataName>> names = {};

  [[nodiscard]] bool passes(std::string_view name, std::string_view xml_namespace) const;
  bool operator==(const NameFilter&) const = default;
};

/// What a search or a subscription covers.
struct Search {
  db::NodeId start = {};
  std::uint64_t depth = 0;
  NameFilter follow = {};
  NameFilter report = {};
  std::optional<std::uint64_t> max_size = {};

  bool operator==(const Search&) const = default;
};

enum class Operation : std::uint8_t { new_session, renew_session, end_session, subscribe, poll, search };

struct Request {
  Operation operation = Operation::new_session;
  std::string session_id = {};
  std::optional<std::uint64_t> max_poll_size = {};  ///< Of newSession.
  Search search = {};
  /// Of subscribe, by name and in order. One without a search is to be deleted.
  std::vector<std::pair<std::string, std::optional<Search>>> subscriptions = {};
};

/// Throws Refusal for whatever is not a request that the relay supports, every write included.
Request read_request(std::string_view body);

}  // namespace ifmap_v1::relay
