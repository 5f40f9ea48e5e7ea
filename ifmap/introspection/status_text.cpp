#include "ifmap/introspection/status_text.hpp"

#include <algorithm>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "ifmap/introspection/reply_fields.hpp"
#include "ifmap/introspection/report.hpp"

namespace ifmap_v1::introspection {
namespace {

std::string for_a_shell(const std::string& word) {
  if (word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:/._-") ==
      std::string::npos)
    return word;
  return "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

std::string marker_in(const Json& holder) {
  const std::string database = text_at(holder, "database");
  std::string text;
  if (!field(holder, "generation").is_null())
    text = ", generation " + text_at(holder, "generation") + (database.empty() ? "" : " of " + database);
  if (!field(holder, "digest").is_null()) text += ", digest " + text_at(holder, "digest");
  return text;
}

void write_standby(std::ostream& out, const Json& standby) {
  const std::string server = text_at(standby, "server");
  if (server.empty()) {
    out << "Standby:    none (" << text_at(standby, "reason") << ")\n";
    return;
  }
  out << "Standby:    " << server
      << (is_true(standby, "ready") ? ", ready to take over"
                                    : ", not ready (" + text_at(standby, "reason") + ")");
  if (number_at(standby, "differing_items") > 0)
    out << "; items that differ: " << text_at(standby, "differing_items");
  out << '\n';
}

void write_truth(std::ostream& out, const Json& truth) {
  const std::string age = span_of_time(number_at(truth, "question_age_seconds"));
  const std::string problem = text_at(truth, "problem");
  out << "Truth:      ";
  if (!field(truth, "question").is_null()) {
    out << "asked " << age << " ago " << text_at(truth, "question") << '\n';
  } else if (field(truth, "question_age_seconds").is_null()) {
    out << "not asked yet\n";
  } else {
    out << "last asked " << age << " ago" << (problem.empty() ? ", and it answered\n" : "\n");
  }
  if (!field(truth, "comparison_age_seconds").is_null())
    out << "Compared:   " << span_of_time(number_at(truth, "comparison_age_seconds"))
        << " ago, with all of it\n";
  if (!problem.empty()) out << "Problem:    " << problem << '\n';
  if (number_at(truth, "kept") == 0) return;
  out << "Kept:       " << text_at(truth, "kept") << " items, for "
      << span_of_time(number_at(truth, "kept_seconds"));
  if (number_at(truth, "unattached") > 0) out << "; " << text_at(truth, "unattached") << " are unattached";
  out << '\n';
}

std::string age_of_data(const Json& status) {
  if (text_at(status, "state") != "synced")
    return std::string{text_at(status, "doubt") == to_string(Doubt::stale) ? "stale, " : ""} +
           "last known to be current " + span_of_time(number_at(status, "data_age_seconds")) + " ago";
  return list_at(status, "disputes").empty() ? "current" : "current, apart from the disputed items below";
}

void write_headline(std::ostream& out, const Json& status) {
  const std::string server = text_at(status, "server");
  out << "State:      " << text_at(status, "state") << " for "
      << span_of_time(number_at(status, "seconds_in_state")) << (server.empty() ? "" : ", on " + server)
      << "\nReason:     " << text_at(status, "reason") << "\nGraph:      ";
  const Json& graph = field(status, "graph");
  if (field(status, "data_age_seconds").is_null()) {
    out << "none yet\n";
  } else {
    out << text_at(graph, "nodes") << " nodes, " << text_at(graph, "properties") << " properties, "
        << text_at(graph, "links") << " links" << marker_in(status) << "\nData:       " << age_of_data(status)
        << (is_true(status, "cached") ? ", from the cache\n" : "\n");
  }
  for (const Json& session : list_at(status, "sessions")) {
    if (text_at(session, "state") == "synced" && !field(session, "poll_reply_age_seconds").is_null())
      out << "Last poll:  answered " << span_of_time(number_at(session, "poll_reply_age_seconds"))
          << " ago\n";
  }
  if (!field(status, "standby").is_null()) write_standby(out, field(status, "standby"));
  if (!field(status, "truth").is_null()) write_truth(out, field(status, "truth"));
  if (!field(status, "discovery_problem").is_null())
    out << "Discovery:  " << text_at(status, "discovery_problem") << '\n';
  if (!is_true(status, "ready") && is_true(status, "ever_synced"))
    out << "Ready:      no, since a feed has not dealt with the confirmed graph\n";
  if (!field(status, "cache_problem").is_null())
    out << "Cache:      " << text_at(status, "cache_problem") << '\n';
  if (!field(status, "login_problem").is_null())
    out << "Login:      " << text_at(status, "login_problem") << '\n';
}

/// The arguments with which another command reaches the same client.
std::string arguments_for(const Remote& remote) {
  std::string arguments = for_a_shell(remote.url);
  if (!remote.tls.ca.empty()) arguments += " --ca " + for_a_shell(remote.tls.ca.string());
  for (const std::string& pin : remote.tls.pins) arguments += " --pin " + for_a_shell(pin);
  return remote.tls.insecure ? arguments + " --insecure" : arguments;
}

void write_end_of_wait(std::ostream& out, const Json& session) {
  const std::string time = span_of_time(number_at(session, "seconds_left"));
  if (number_at(field(session, "pending"), "deleted") == 0) {
    out << "  Unless something changes, the wait ends in " << time << ".\n";
  } else if (text_at(session, "state") == "held") {
    out << "  Unless something changes, these deletes happen in " << time << ".\n";
  } else {
    out << "  Unless something changes, these deletes happen in " << time
        << ", or are then held if they are too many.\n";
  }
}

void write_remedies(std::ostream& out, const Json& session, const Json& status, const Remote& remote) {
  const Json& pending = field(session, "pending");
  const std::string target = arguments_for(remote) + " --server " + for_a_shell(text_at(session, "server"));
  if (number_at(pending, "deleted") > 0) {
    out << "  List them:  ifmap status " << target << " --deletes"
        << (remote.read_token.empty() ? "\n" : " --introspect-token-file FILE\n");
    out << "  If the server is wrong, refill it or stop it.\n";
  }
  if (!is_true(session, "releasable")) return;
  if (field(status, "takes_releases") == Json(false)) {
    out << "  This port takes no releases. Run `ifmap status` on the client's host, as its user or as "
           "root.\n";
    return;
  }
  const bool is_a_first_graph = field(status, "data_age_seconds").is_null();
  if (field(session, "marker").is_null() && (is_a_first_graph || number_at(pending, "deleted") > 0))
    out << "  Careful: no marker says that it is complete. If it is being refilled, a release deletes valid "
           "items.\n";
  const auto goes_back = [](const Json& dispute) {
    return text_at(dispute, "cause") == to_string(Doubt::earlier_state);
  };
  if (std::ranges::any_of(list_at(session, "disputes"), goes_back))
    out << "  Careful: a release takes the graph back to that earlier state.\n";
  if (text_at(session, "doubt") == to_string(Doubt::stale))
    out << "  Careful: a release mends nothing, and ends the warning about these items for good.\n";
  if (!field(status, "truth").is_null() && number_at(pending, "deleted") > 0)
    out << "  A release deletes none that the source of truth still has.\n";
  out << "  Accept it:  ifmap release " << target << " --deletes " << text_at(pending, "deleted")
      << " --hold " << for_a_shell(text_at(session, "hold"))
      << (remote.is_socket() ? "\n" : " --release-token-file FILE\n");
}

void write_disputes(std::ostream& out, const Json& session) {
  const std::span<const Json> disputes = list_at(session, "disputes");
  for (const Json& dispute : disputes) {
    if (text_at(dispute, "cause") != text_at(session, "doubt"))
      out << "  " << text_at(dispute, "items") << " are disputed: " << text_at(dispute, "reason") << ".\n";
    for (const Json& example : list_at(dispute, "examples"))
      out << "    " << printable(formats::summary(example)) << '\n';
  }
}

void write_session(std::ostream& out, const Json& session, const Json& status, const Remote& remote) {
  const std::string leading_reason = text_at(status, "reason");
  const std::string state = text_at(session, "state");
  const std::string server = text_at(session, "server");
  if (state == "synced" && !list_at(session, "disputes").empty()) {
    out << '\n' << server << " disputes items, which the graph keeps as it has them.\n";
  } else if (state == "synced" || state == "connecting") {
    return;
  } else {
    out << '\n'
        << server << " is " << state
        << (text_at(session, "reason") == leading_reason ? "" : ": " + text_at(session, "reason")) << ".\n";
  }
  if (state == "loading" && number_at(session, "items") == 0) {
    const Json& snapshot = field(session, "snapshot");
    out << "  It has sent " << text_at(snapshot, "items") << " items in " << text_at(snapshot, "bytes")
        << " bytes so far.\n";
    return;
  }
  const Json& pending = field(session, "pending");
  out << "  It has " << text_at(session, "items") << " items" << marker_in(field(session, "marker"))
      << ". Taking them would add " << text_at(pending, "added") << ", change " << text_at(pending, "changed")
      << " and delete " << text_at(pending, "deleted") << ".\n";
  if (const boost::json::object* types = field(session, "deletes_by_type").if_object()) {
    for (const auto& [type, count] : *types)
      out << fmt::format("{:>10}  {}\n", formats::serialise(count), printable(type));
  }
  write_disputes(out, session);
  if (!field(session, "seconds_left").is_null()) write_end_of_wait(out, session);
  write_remedies(out, session, status, remote);
}

void write_relay(std::ostream& out, const Json& relay) {
  const std::span<const Json> subscribers = list_at(relay, "subscribers");
  out << "\nRelay at " << text_at(relay, "url") << ": ";
  if (is_true(relay, "serving")) {
    out << subscribers.size() << (subscribers.size() == 1 ? " subscriber\n" : " subscribers\n");
  } else {
    out << "refuses sessions until a graph is confirmed\n";
  }
  for (const Json& each : list_at(relay, "refused")) {
    out << "  " << text_at(each, "host") << "  "
        << (field(each, "user").is_null() ? "-" : text_at(each, "user")) << "  refused "
        << span_of_time(number_at(each, "age_seconds")) << " ago: " << text_at(each, "reason") << '\n';
  }
  for (const Json& each : subscribers) {
    out << "  " << text_at(each, "address") << "  "
        << (field(each, "user").is_null() ? "-" : text_at(each, "user"));
    if (number_at(each, "lag_seconds") == 0) {
      out << "  up to date\n";
      continue;
    }
    out << "  " << text_at(each, "backlog") << " items and " << span_of_time(number_at(each, "lag_seconds"))
        << " behind" << (is_true(each, "polling") ? "\n" : ", and not polling\n");
  }
}

std::string condition_of(const Json& feed) {
  const bool is_failing = number_at(feed, "failing") > 0;
  if (number_at(feed, "backlog") == 0) {
    if (is_failing) return "has lost changes";
    return is_true(feed, "synced") ? "up to date" : "no confirmed graph yet";
  }
  return fmt::format("{}{} waiting, {} behind", is_failing ? text_at(feed, "failing") + " failing, " : "",
                     text_at(feed, "backlog"), span_of_time(number_at(feed, "lag_seconds")));
}

void write_feed(std::ostream& out, const std::string& name, const Json& feed) {
  out << fmt::format("  {:<18}  {}", name, condition_of(feed));
  if (number_at(feed, "errors") > 0) out << "; errors: " << text_at(feed, "errors");
  out << '\n';
  if (number_at(feed, "call_seconds") >= as_seconds(noticeable_delay)) {
    out << "    " << (field(feed, "in_call").is_null() ? "It" : text_at(feed, "in_call"))
        << " has been in one call for " << span_of_time(number_at(feed, "call_seconds")) << '\n';
  }
  if (!field(feed, "problem").is_null()) out << "    " << text_at(feed, "problem") << '\n';
}

void write_feeds(std::ostream& out, const Json& status) {
  std::ostringstream lines;
  for (const Json& feed : list_at(status, "feeds")) {
    if (!field(feed, "name").is_null()) {
      write_feed(lines, text_at(feed, "name"), feed);
    } else if (number_at(feed, "errors") > 0 ||
               number_at(feed, "lag_seconds") >= as_seconds(noticeable_delay)) {
      write_feed(lines, "(unnamed)", feed);
    }
  }
  if (const Json& subgraphs = field(status, "subgraphs"); number_at(subgraphs, "count") > 0)
    write_feed(lines, "(subgraphs: " + text_at(subgraphs, "count") + ")", subgraphs);
  if (!lines.view().empty()) out << "\nFeeds:\n" << lines.view();
}

void write_history(std::ostream& out, const Json& status) {
  out << "\nServers:\n";
  for (const Json& server : list_at(status, "servers")) {
    out << "  " << text_at(server, "server") << "  sessions: " << text_at(server, "sessions")
        << ", lost: " << text_at(server, "losses")
        << (is_true(server, "listed") ? "\n" : ", no longer listed\n");
    if (const std::span<const Json> losses = list_at(server, "recent_losses"); !losses.empty())
      out << "    " << text_at(losses.back(), "at") << "  " << text_at(losses.back(), "cause") << '\n';
  }
  out << "\nRecent transitions:\n";
  const std::span<const Json> transitions = list_at(status, "transitions");
  for (const Json& each : transitions.last(std::min<std::size_t>(transitions.size(), 10))) {
    out << fmt::format("  {}  {:<12}{}  ({})\n", text_at(each, "at"), text_at(each, "state"),
                       text_at(each, "server"), text_at(each, "reason"));
    if (const Json& move = field(each, "move"); !move.is_null())
      out << "    left " << text_at(move, "from") << ": " << text_at(move, "detail") << '\n';
  }
}

}  // namespace

std::string status_text(const Json& status, const Remote& remote) {
  std::ostringstream out;
  write_headline(out, status);
  write_feeds(out, status);
  for (const Json& session : list_at(status, "sessions")) write_session(out, session, status, remote);
  if (!field(status, "relay").is_null()) write_relay(out, field(status, "relay"));
  write_history(out, status);
  return std::move(out).str();
}

}  // namespace ifmap_v1::introspection
