#include <algorithm>
#include <condition_variable>
#include <iostream>
#include <limits>
#include <unordered_set>

#include <boost/algorithm/string/erase.hpp>

#include "base/http/url.hpp"
#include "db/internal/pinned.hpp"
#include "discovery/internal/first_listing.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/server_verdicts.hpp"
#include "ifmap/client/fetch.hpp"
#include "ifmap/program/signals.hpp"
#include "ifmap/sync/evidence/discrepancy.hpp"

namespace ifmap_v1::cli {
namespace {

using Verdict = ServerFindings::Verdict;

/// A change that is only on its way has arrived by then.
constexpr std::chrono::seconds time_between_looks{5};

std::vector<std::string> servers_of(const ClientOptions& client, const std::stop_token& interruption) {
  std::vector<std::string> urls = client.servers;
  if (client.discovery) {
    const discovery::FirstListing listing =
        discovery::first_listing(*client.discovery, client.probe_timeout, interruption);
    if (listing.servers.empty()) throw Exception{{Cause::unreachable, "discovery: " + listing.problem}};
    for (const discovery::Server& server : listing.servers) urls.push_back(server.url);
    std::ranges::sort(urls);
  }
  for (std::string& url : urls) url = http::parse_https_url(url).to_string();
  return urls;
}

Result<Snapshot> whatever_it_has(const std::string& server, ClientOptions client,
                                 const FetchOptions& options) {
  client.servers = {server};
  client.discovery = nullptr;
  client.source_of_truth = nullptr;
  client.end_of_rib = EndOfRib::none;
  if (least_logged() != LogLevel::debug) client.on_log = {};
  return client::fetch_even_unconfirmed(client, options);
}

/// The values that `one` has and `other` has not.
std::vector<db::Item> only_in(const db::Graph& one, const db::Graph& other) {
  std::unordered_set<std::uint64_t> shared;
  other.read().for_each_item([&](const db::Item& item) { shared.insert(db::Digest::of(item).sum); });
  std::vector<db::Item> items;
  one.read().for_each_item([&](const db::Item& item) {
    if (!shared.contains(db::Digest::of(item).sum)) items.push_back(item);
  });
  return items;
}

Discrepancies compare(const db::Graph& graph, const db::Graph& reference) {
  Discrepancies found;
  if (graph.read().digest() == reference.read().digest()) return found;
  const db::Pinned ours{graph};
  const db::Pinned theirs{reference};
  for (const db::Item& item : only_in(graph, reference))
    found.push_back({item, theirs.has(item) ? std::optional{item} : std::nullopt});
  for (const db::Item& item : only_in(reference, graph)) {
    if (item.metadata.cardinality == db::Cardinality::multi || !ours.has(item))
      found.push_back({std::nullopt, item});
  }
  return found;
}

Look look_at(const Result<Snapshot>& snapshot, SourceOfTruth* truth, const std::stop_token& interruption) {
  if (!snapshot) return {.problem = snapshot.error().message};
  if (!snapshot->complete) return {.problem = snapshot->reason};
  const db::Counts counts = snapshot->graph.read().counts();
  Look look{.items = counts.items(), .has_links = counts.links > 0, .marker = snapshot->marker};
  look.fails_its_digest =
      look.marker && look.marker->digest && look.marker->digest != digest_of(snapshot.value());
  if (truth == nullptr) return look;
  Result<SourceOfTruth::Comparison> comparison =
      truth->compare(snapshot->graph.read(), std::numeric_limits<std::size_t>::max(), interruption);
  look.problem = comparison ? comparison->doubt : comparison.error().message;
  if (!look.problem.empty()) look.problem = "the API cannot tell: " + look.problem;
  if (comparison) look.passed_over = comparison->passed_over;
  look.comparisons.push_back(comparison ? std::move(comparison->discrepancies) : Discrepancies{});
  return look;
}

std::vector<Look> look_at_all(const std::vector<std::string>& servers, const ClientOptions& client,
                              const FetchOptions& options) {
  std::vector<Look> looks;
  std::vector<Result<Snapshot>> snapshots;
  for (const std::string& server : servers) {
    Result<Snapshot> snapshot = whatever_it_has(server, client, options);
    looks.push_back(look_at(snapshot, client.source_of_truth.get(), options.stop));
    looks.back().server = server;
    boost::erase_first(looks.back().problem, server + ": ");
    if (!client.source_of_truth) snapshots.push_back(std::move(snapshot));
  }
  for (std::size_t index = 0; index < snapshots.size(); ++index) {
    for (const Result<Snapshot>& other : snapshots) {
      const bool have_both = snapshots[index] && other;
      looks[index].comparisons.push_back(have_both ? compare(snapshots[index]->graph, other->graph)
                                                   : Discrepancies{});
    }
  }
  if (options.stop.stop_requested()) throw Exception{{Cause::not_confirmed, "interrupted"}};
  return looks;
}

void keep_what_has_lasted(Look& second, const Look& first) {
  if (second.problem.empty() && second.shows_a_difference()) second.problem = first.problem;
  if (second.fails_its_digest && !(first.fails_its_digest && first.marker == second.marker)) {
    // It is in the middle of a batch.
    second.fails_its_digest = false;
    second.marker = first.matches_a_digest() ? first.marker : std::nullopt;
  }
  for (std::size_t index = 0; index < second.comparisons.size(); ++index) {
    std::unordered_set<db::Trait> earlier;
    if (index < first.comparisons.size()) {
      for (const Discrepancy& each : first.comparisons[index]) earlier.insert(sync::trait_of(each));
    }
    std::erase_if(second.comparisons[index],
                  [&](const Discrepancy& each) { return !earlier.contains(sync::trait_of(each)); });
  }
}

void pause_for(Duration time, const std::stop_token& interruption) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, interruption, time, [] { return false; });
}

}  // namespace

Exit run(const Verify& verify) {
  const std::stop_token interruption = watch_for_interruption();
  const ClientOptions client = verify.connection.client_options();
  const std::vector<std::string> servers = servers_of(client, interruption);
  const FetchOptions options{.timeout = verify.timeout, .stop = interruption};

  std::vector<Look> looks = look_at_all(servers, client, options);
  if (std::ranges::any_of(looks, &Look::shows_a_difference)) {
    pause_for(std::min<Duration>(time_between_looks, client.quiet_period), interruption);
    const std::vector<Look> first = std::exchange(looks, look_at_all(servers, client, options));
    for (std::size_t index = 0; index < looks.size(); ++index)
      keep_what_has_lasted(looks[index], first[index]);
  }

  const std::vector<ServerFindings> all =
      client.source_of_truth ? judge_by_the_api(looks) : judge_by_each_other(looks);
  (verify.as_json ? write_json : write_text)(std::cout, all);
  flush_output();
  const auto has = [&](Verdict verdict) {
    return std::ranges::count(all, verdict, &ServerFindings::verdict) > 0;
  };
  if (has(Verdict::wrong) || has(Verdict::differs)) return Exit::different;
  return has(Verdict::unknown) ? Exit::no_server : Exit::done;
}

}  // namespace ifmap_v1::cli
