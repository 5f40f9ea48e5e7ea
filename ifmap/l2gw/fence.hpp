#pragma once

#include <optional>

#include "ifmap/l2gw/ovsdb.hpp"
#include "ifmap/reconcile/device.hpp"

namespace ifmap_v1::l2gw {

/// The highest token that a device has seen, as it was read.
///
/// It is a key in Global's other_config. Before schema 1.7.0 that column does not exist, and it is the
/// description of a Logical_Router of its own, which routes nothing. That row stays in use after an upgrade
/// of the device, or a deposed leader would find no fence.
class Fence {
 public:
  using Token = reconcile::Token;

  explicit Fence(Ovsdb& database);

  [[nodiscard]] std::optional<Token> token() const { return token_; }
  /// A transaction whose first operation fails if the fence has moved since it was read. So of two who raise
  /// it at once, the lower cannot win.
  [[nodiscard]] boost::json::array raise_to(Token token) const;
  /// An operation that fails unless the device has this token.
  [[nodiscard]] boost::json::object require(Token token) const;

 private:
  bool is_in_a_router_ = false;
  std::optional<Token> token_;
  boost::json::value stored_;  ///< The description, or the whole of other_config. Null if there is no row.
};

}  // namespace ifmap_v1::l2gw
