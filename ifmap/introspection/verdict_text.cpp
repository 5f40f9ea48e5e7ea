#include <fmt/format.h>

#include "ifmap/introspection/reply_fields.hpp"
#include "ifmap/introspection/status_text.hpp"
#include "ifmap/status.hpp"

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

/// What leaves the graph in doubt, or would make the next failover or restart go wrong. Empty if nothing
/// does.
std::string complaint_about_the_client(const Json& status) {
  const Json& truth = field(status, "truth");
  for (const Json& dispute : list_at(status, "disputes")) {
    // A whole server may lack the unattached ones.
    if (text_at(dispute, "cause") != to_string(Doubt::unattached))
      return fmt::format("it keeps {} disputed items: {}", text_at(dispute, "items"),
                         text_at(dispute, "reason"));
  }
  if (!field(truth, "problem").is_null()) return text_at(truth, "problem");
  if (!field(status, "login_problem").is_null()) return text_at(status, "login_problem");
  if (!field(status, "cache_problem").is_null()) return text_at(status, "cache_problem");
  if (!field(status, "discovery_problem").is_null())
    return "discovery fails: " + text_at(status, "discovery_problem");
  return {};
}

}  // namespace

Result<std::string> verdict_on(const Json& status) {
  const std::string server = text_at(status, "server");
  const std::string state = fmt::format("{} for {}{}", text_at(status, "state"),
                                        span_of_time(number_at(status, "seconds_in_state")),
                                        server.empty() ? "" : ", on " + server);
  if (text_at(status, "state") != "synced")
    return Error{Cause::not_confirmed, fmt::format("{} ({})", state, text_at(status, "reason"))};
  for (const std::string& complaint : {complaint_about_feeds(status), complaint_about_the_client(status)}) {
    if (!complaint.empty()) return Error{Cause::not_confirmed, fmt::format("{}, but {}", state, complaint)};
  }
  return state;
}

}  // namespace ifmap_v1::introspection
