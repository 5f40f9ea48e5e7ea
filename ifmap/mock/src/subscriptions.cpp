#include "ifmap/mock/src/subscriptions.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace ifmap_v1::mock {
namespace {

std::string poll_result(std::string_view results) {
  return std::string{"<pollResult>"}.append(results).append("</pollResult>");
}

/// Real servers send a snapshot in the order of their hash tables: children before parents, the marker
/// anywhere.
void scramble(std::vector<Row>& rows) {
  std::ranges::sort(rows, {}, [](const Row& row) { return (row.place + 1) * 0x9e3779b97f4a7c15; });
}

}  // namespace

void Subscriptions::add(const std::string& name, Search search) {
  remove(name);
  const Reach& reach =
      reaches_.emplace(name, Reach{*map_, std::move(search), dialect_ == Dialect::embedded}).first->second;
  std::vector<Row> rows = reach.rows();
  scramble(rows);
  queue(EntryKind::found, name, std::move(rows));
}

void Subscriptions::remove(const std::string& name) {
  reaches_.erase(name);
  std::erase_if(backlog_, [&](const Result& result) { return result.subscription == name; });
}

void Subscriptions::on_publish(const Edits& edits, const std::vector<Row>& notices) {
  const bool loses_deletes = dialect_ == Dialect::juniper && !edits.added.empty();
  for (auto& [name, reach] : reaches_) {
    Edits told = reach.follow(edits);
    if (!loses_deletes) queue(EntryKind::deleted, name, std::move(told.removed));
    queue(EntryKind::updated, name, std::move(told.added));
    std::vector<Row> noticed = notices;
    std::erase_if(noticed, [&within = reach](const Row& row) { return !within.reports(row); });
    queue(EntryKind::notified, name, std::move(noticed));
  }
}

void Subscriptions::queue(EntryKind kind, const std::string& subscription, std::vector<Row> rows) {
  if (rows.empty()) return;
  if (backlog_.empty() || backlog_.back().kind != kind || backlog_.back().subscription != subscription) {
    backlog_.push_back({kind, subscription, std::move(rows)});
  } else {
    std::ranges::move(rows, std::back_inserter(backlog_.back().rows));
  }
}

std::string Subscriptions::render(const Result& result) const {
  return Renderer{*map_, dialect_}.result(result.kind, result.subscription, result.rows);
}

std::string Subscriptions::take_results() {
  if (dialect_ == Dialect::stock) return take_within_limits();
  return dialect_ == Dialect::juniper ? take_piece() : take_one_kind();
}

std::string Subscriptions::take_within_limits() {
  std::string results;
  for (const Result& result : std::exchange(backlog_, {})) {
    const auto reach = reaches_.find(result.subscription);
    if (reach == reaches_.end()) continue;
    const std::string text = render(result);
    if (text.size() <= reach->second.search().max_size) {
      results += text;
    } else {
      results += error_result("SearchResultsTooBig", "the results exceed max-size", result.subscription);
      reaches_.erase(reach);
    }
  }
  if (results.size() <= limits_.poll_size) return poll_result(results);
  return error_result("PollResultsTooBig", "the results exceed max-poll-result-size");
}

std::string Subscriptions::take_one_kind() {
  std::string answer = poll_result(render(backlog_.front()));
  backlog_.pop_front();
  return answer;
}

std::string Subscriptions::take_piece() {
  if (pieces_.empty()) {
    const bool has_snapshot = backlog_.front().kind == EntryKind::found;
    const Renderer renderer{*map_, dialect_};
    constexpr std::size_t rows_at_once = 32;
    for (const Result& result : std::exchange(backlog_, {})) {
      const bool is_split = limits_.piece_size < std::size_t{1} << 30U;
      for (std::span<const Row> rest{result.rows}; !rest.empty();) {
        const std::span<const Row> some =
            rest.first(is_split ? std::min(rows_at_once, rest.size()) : rest.size());
        rest = rest.subspan(some.size());
        if (pieces_.empty() || pieces_.back().size() >= limits_.piece_size) pieces_.emplace_back();
        pieces_.back() += renderer.result(result.kind, result.subscription, some);
      }
    }
    // A marker overtakes the data before it, and deleted values return.
    if (!has_snapshot) std::ranges::reverse(pieces_);
  }
  std::string answer = poll_result(pieces_.front());
  pieces_.pop_front();
  return answer;
}

}  // namespace ifmap_v1::mock
