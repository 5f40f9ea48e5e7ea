#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ifmap/query.hpp"

namespace ifmap_v1::protocol {

/// What Contrail's client asks for when it means "everything", and so what every server allows.
inline constexpr std::uint8_t usual_depth = 255;

/// A request, ready for any session. The functions below throw std::invalid_argument for a bad identifier.
struct Request {
  std::string_view operation;  ///< The name of its element, which is also its SOAPAction.
  std::string_view answer;     ///< The element that a good reply consists of.
  std::string attributes = {};
  std::string content = {};

  /// The SOAP envelope. Only newSession goes without a session id.
  [[nodiscard]] std::string to_xml(std::string_view session_id) const;
};

/// Contrail's build of irond splits and reorders large replies unless it is given `max-per-poll-result-size`.
/// That is not in the base schema, so other servers may refuse it.
enum class Extension : std::uint8_t { unsplit_replies, none };

Request new_session(Extension extension);
Request renew_session();
Request end_session();
Request subscribe(std::string_view name, const Query& query);
/// To all that can be reached from `root`, however far.
Request subscribe_without_depth_limit(std::string_view name, const db::NodeId& root);
Request unsubscribe(std::string_view name);
Request poll();
Request search(const Query& query);
Request publish_updates(std::span<const db::Item> items, Lifetime lifetime);
/// With an `owner`, which is a publisher id, the values of other publishers stay.
Request publish_deletes(std::span<const db::Item> items, std::string_view owner = {});
Request publish_notices(std::span<const db::Item> items);
Request purge_publisher(std::string_view publisher_id);

}  // namespace ifmap_v1::protocol
