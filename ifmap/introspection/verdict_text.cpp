#include <fmt/format.h>

#include "ifmap/introspection/reply_fields.hpp"
#include "ifmap/introspection/status_text.hpp"

namespace ifmap_v1::introspection {
namespace {

/// A feed is often a moment behind. The example alerts have the same limit.
constexpr double most_seconds_behind = 60;

/// Empty if it is healthy.
std::string complaint_about(const Json& feed, const std::string& name) {
  // The problem begins with the feed's name.
  if (number_at(feed, "failing") > 0) return "a feed is failing: " + text_at(feed, "problem");
  if (const double call = number_at(feed, "call_seconds"); call > most_seconds_behind)
    return fmt::format("{} has been in one call for {}", name, span_of_time(call));
  if (const double lag = number_at(feed, "lag_seconds"); lag > most_seconds_behind)
    return fmt::format("{} is {} behind", name, span_of_time(lag));
  return {};
}

std::string complaint_about_feeds(const Json& status) {
  for (const Json& feed : list_at(status, "feeds")) {
    const std::string name =
        field(feed, "name").is_null() ? "an unnamed feed" : "the feed " + text_at(feed, "name");
    if (std::string complaint = complaint_about(feed, name); !complaint.empty()) return complaint;
  }
  if (std::string complaint = complaint_about(field(status, "subgraphs"), "a subgraph"); !complaint.empty())
    return complaint;
  return is_true(status, "ready") ? "" : "a feed has not dealt with the confirmed graph yet";
}

}  // namespace

Result<std::string> verdict_on(const Json& status) {
  const std::string server = text_at(status, "server");
  const std::string state = fmt::format("{} for {}{}", text_at(status, "state"),
                                        span_of_time(number_at(status, "seconds_in_state")),
                                        server.empty() ? "" : ", on " + server);
  if (text_at(status, "state") != "synced")
    return Error{Cause::not_confirmed, fmt::format("{} ({})", state, text_at(status, "reason"))};
  if (const std::string complaint = complaint_about_feeds(status); !complaint.empty())
    return Error{Cause::not_confirmed, fmt::format("{}, but {}", state, complaint)};
  return state;
}

}  // namespace ifmap_v1::introspection
