#include "ifmap/sync/gate/verdict_text.hpp"

#include <array>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/sync/gate/gate.hpp"

namespace ifmap_v1 {

std::string_view to_string(Ground ground) {
  constexpr std::array names{"digest", "truth", "release", "marker", "graph", "quiet", "none"};
  return names.at(static_cast<std::size_t>(ground));
}

std::string_view to_string(Doubt doubt) {
  constexpr std::array names{"no_marker",       "withdrawn_marker",
                             "outdated_marker", "unreadable_marker",
                             "digest_mismatch", "behind",
                             "bare_root",       "too_deep",
                             "mass_delete",     "early_marker",
                             "earlier_state",   "replay",
                             "settling",        "better_server",
                             "slow_server",     "trailing",
                             "asking",          "truth_objects",
                             "truth_silent",    "unattached",
                             "smaller_bag",     "stale"};
  return names.at(static_cast<std::size_t>(doubt));
}

std::string_view to_string(Remedy remedy) {
  constexpr std::array names{"marker", "catch_up", "another_server", "truth", "time", "release"};
  return names.at(static_cast<std::size_t>(remedy));
}

std::string_view to_string(MoveCause cause) {
  constexpr std::array names{"lost",     "unlisted", "slow",  "hung",     "unconfirmed",
                             "disputed", "behind",   "stale", "requested"};
  return names.at(static_cast<std::size_t>(cause));
}

namespace sync {
namespace {

using db::Absence;

std::string name_of(const db::Item& item) {
  if (!item.peer) return printable(item.metadata.name + " of " + to_string(item.node));
  return printable("the link between " + to_string(item.node) + " and " + to_string(*item.peer));
}

std::string such_as(const std::vector<db::Item>& items) {
  return items.empty() ? "" : ", such as " + name_of(items.front());
}

std::string describe_lag(const Session& session) {
  const Marker marker = session.marker().value_or(Marker{});
  const std::uint64_t floor = session.baseline().floor_for(marker)->marker.generation.value_or(0);
  const std::string start =
      fmt::format("behind: it is at generation {}{}", marker.generation.value_or(0),
                  marker.database.empty() ? "" : " of database '" + printable(marker.database) + "'");
  switch (lag_of(session).value()) {
    case Lag::no_generation:
      return fmt::format("behind: its marker has no generation, and the graph is at {}", floor);
    case Lag::older_generation: return fmt::format("{}, and the graph at {}", start, floor);
    case Lag::other_contents: return start + ", as the graph is, but has other contents";
    case Lag::undoes_changes: break;
  }
  if (session.baseline().may_be_behind())
    return start + ", and the cache does not show what has changed after that";
  return start + ", and lacks items that were published after that, or would undo an edit or a delete";
}

std::string describe_mass_delete(const Session& session, TimePoint now) {
  std::string text = fmt::format("mass delete: it would delete {} of {} items",
                                 session.disputes().unproven_deletes(), session.baseline().size());
  if (const std::size_t lost = session.baseline().recent_loss(now); lost > 0)
    text += fmt::format(", after {} within the delete window", lost);
  return text + (session.is_bare_root() ? ", and only a bare root is left" : "");
}

std::string describe_objection(const Session& session) {
  const InitialCheck& check = session.initial_check();
  if (session.disputes().lacking(Absence::exists) > 0)
    return "it lacks what still exists" + such_as(session.stage().missing_items(Absence::exists, 1));
  if (check.old_namesake())
    return printable("it has " + to_string(*check.old_namesake()) + " from before that was made again");
  const Discrepancy& example = *check.example();
  if (!example.in_graph) return "it lacks what exists, such as " + name_of(example.item());
  return (example.in_database ? "it has missed an edit of " : "it has missed the delete of ") +
         name_of(example.item());
}

std::string describe_settling(const Session& session) {
  const std::string start = session.marker() ? "" : session.marker_watch().objection() + "; ";
  if (!session.baseline().has_graph() || session.disputes().unexplained() == 0)
    return start + "waiting for its graph to stop growing";
  return start + (session.silence().is_refilling() ? "waiting for its refill to end"
                                                   : "waiting for missing items to come back");
}

std::vector<Remedy> remedies_for(Doubt doubt, const Session& session) {
  switch (doubt) {
    case Doubt::no_marker:
    case Doubt::withdrawn_marker:
    case Doubt::outdated_marker:
    case Doubt::unreadable_marker:
    case Doubt::behind: return {Remedy::marker};
    case Doubt::early_marker: return {Remedy::catch_up, Remedy::marker};
    case Doubt::too_deep:
    case Doubt::better_server:
    case Doubt::slow_server: return {Remedy::another_server};
    case Doubt::earlier_state:
    case Doubt::smaller_bag:
    case Doubt::stale: return {Remedy::catch_up, Remedy::another_server};
    case Doubt::asking:
    case Doubt::truth_silent:
    case Doubt::unattached: return {Remedy::truth};
    case Doubt::truth_objects: return {Remedy::catch_up, Remedy::truth};
    case Doubt::mass_delete:
      if (session.policy().asks_the_truth) return {Remedy::catch_up, Remedy::truth};
      break;
    case Doubt::digest_mismatch:
    case Doubt::bare_root:
    case Doubt::replay:
    case Doubt::settling:
    case Doubt::trailing: break;
  }
  return {Remedy::catch_up};
}

/// Nobody attends to a single fetch, and a wait with a time says for itself what it is for.
std::string advice(const Session& session, const std::vector<Remedy>& remedies) {
  constexpr std::array phrases{"a new marker",        "the server catching up", "another server",
                               "the source of truth", "the hold time",          "a release"};
  std::string text;
  for (const Remedy& remedy : remedies) {
    const char* separator = &remedy == &remedies.back() ? " or " : ", ";
    text.append(text.empty() ? "; " : separator).append(phrases.at(static_cast<std::size_t>(remedy)));
  }
  return session.policy().is_single_fetch ? "" : text + " ends the wait";
}

}  // namespace

std::string_view reason_for(Ground ground) {
  return to_string(ground == Ground::digest ? Ground::marker : ground);
}

std::string describe(Doubt doubt, const Session& session, TimePoint now) {
  switch (doubt) {
    case Doubt::no_marker:
      return session.marker_watch().objection() +
             (session.is_bare_root() ? ", and nothing is linked to the root" : "") +
             (session.policy().is_single_fetch ? "" : "; Contrail sets none, and needs --contrail-api");
    case Doubt::withdrawn_marker:
    case Doubt::outdated_marker:
    case Doubt::unreadable_marker: return session.marker_watch().objection();
    case Doubt::digest_mismatch: return protocol::digest_mismatch;
    case Doubt::behind: return describe_lag(session);
    case Doubt::bare_root:
      return session.marker() ? protocol::marked_bare_root
                              : session.marker_watch().objection() + ", and it has only a bare root";
    case Doubt::too_deep: return too_deep;
    case Doubt::mass_delete: return describe_mass_delete(session, now);
    case Doubt::early_marker:
      return fmt::format("it lacks {} items, and its marker is too early to show that they are gone",
                         session.disputes().unexplained());
    case Doubt::earlier_state:
      return "it would bring back what has been replaced or deleted" +
             such_as(session.stage().withheld_items(db::Objection::earlier_state, 1));
    case Doubt::replay: return "it may be replaying changes that the graph has been through";
    case Doubt::settling: return describe_settling(session);
    case Doubt::better_server:
      return session.disputes().unexplained() > 0 || !session.baseline().has_graph()
                 ? "another server lacks less"
                 : "the graph follows another server, which has no more disputes";
    case Doubt::slow_server:
      return session.marker_watch().objection() + "; waiting for a slow server that may lack less";
    case Doubt::trailing: return "it may not have had the last changes; waiting for it to catch up";
    case Doubt::asking: return "asking the source of truth";
    case Doubt::truth_objects: return describe_objection(session);
    case Doubt::truth_silent:
      return session.truth_problem().empty() ? "it lacks items that the graph has only just had"
                                             : session.truth_problem();
    case Doubt::smaller_bag:
      return "it lacks values of a bag, and the source of truth is not asked about bags";
    case Doubt::stale:
      if (!session.staleness()) return "stale: it is a relay, and none of its own servers is confirmed";
      return "stale: it has missed changes that the source of truth has" +
             such_as(session.staleness().value().examples);
    case Doubt::unattached: break;
  }
  return "they exist, but nothing links them to the root";
}

std::vector<Remedy> remedies_for(const Session& session, const Ruling& ruling) {
  const auto* blocked = std::get_if<Blocked>(&ruling.verdict);
  if (blocked == nullptr) return {};
  std::vector<Remedy> remedies = remedies_for(blocked->why, session);
  if (blocked->until) remedies.push_back(Remedy::time);
  if (ruling.is_releasable) remedies.push_back(Remedy::release);
  return remedies;
}

std::string explain(const Session& session, const Ruling& ruling, TimePoint now) {
  const auto& [why, until] = std::get<Blocked>(ruling.verdict);
  if (why == Doubt::behind && lag_of(session) == Lag::older_generation && !session.policy().is_single_fetch)
    return describe(why, session, now) + "; if the database was rebuilt, release it";
  const bool says_what_it_awaits =
      why == Doubt::asking || (until && why != Doubt::mass_delete && why != Doubt::early_marker);
  return describe(why, session, now) +
         (says_what_it_awaits ? "" : advice(session, remedies_for(session, ruling)));
}

std::vector<Dispute> disputes_of(const Session& session, const Ruling& ruling, TimePoint now) {
  std::vector<Dispute> all;
  if (!ruling.lets_changes_flow) return all;
  const auto add = [&](Doubt cause, std::size_t items, bool is_releasable) {
    if (items == 0) return;
    std::vector<Remedy> remedies = remedies_for(cause, session);
    if (is_releasable) remedies.push_back(Remedy::release);
    all.push_back({cause, items, remedies, describe(cause, session, now) + advice(session, remedies)});
  };
  const Disputes& disputes = session.disputes();
  if (const std::optional<Staleness>& staleness = session.staleness();
      staleness && !ruling.proof.is_a_release) {
    add(Doubt::stale, staleness->items.size(), true);
    for (const db::Item& item : staleness->examples) all.back().examples.push_back(name_of(item));
  }
  add(Doubt::earlier_state, disputes.earlier_states(), true);
  for (const db::Item& item : session.stage().withheld_items(db::Objection::earlier_state, 10))
    all.back().examples.push_back(name_of(item));
  add(Doubt::replay, disputes.replays(), false);
  const auto* blocked = std::get_if<Blocked>(&ruling.verdict);
  if (session.policy().asks_the_truth) {
    add(Doubt::truth_objects, disputes.lacking(Absence::exists), false);
    add(session.inquiry().has_failed() ? Doubt::truth_silent : Doubt::asking,
        disputes.unexplained() - disputes.smaller_bags(), ruling.is_releasable);
    add(Doubt::truth_silent, disputes.lacking(Absence::unknown), true);
    add(Doubt::smaller_bag, disputes.smaller_bags(), true);
    add(Doubt::unattached, disputes.lacking(Absence::unattached), true);
  } else if (blocked != nullptr && disputes.unexplained() > 0) {
    all.push_back(
        {blocked->why, disputes.unexplained(), remedies_for(session, ruling), explain(session, ruling, now)});
  }
  return all;
}

}  // namespace sync
}  // namespace ifmap_v1
