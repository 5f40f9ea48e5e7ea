#include "ifmap/introspection/recent_changes.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "base/time.hpp"
#include "ifmap/client/client_access.hpp"
#include "ifmap/formats/json.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/introspection/commit_entries.hpp"
#include "ifmap/introspection/paging.hpp"
#include "ifmap/introspection/search.hpp"

namespace ifmap_v1::introspection {
namespace {

constexpr std::size_t most_records = 10'000;
constexpr std::size_t most_bytes = std::size_t{8} << 20U;
/// Each pins two states of the graph.
constexpr std::size_t most_waiting_commits = 1000;

std::optional<double> seconds_in(const http::Target& target) {
  const std::string text = parameter(target, "seconds");
  if (text.empty()) return std::nullopt;
  const std::optional<double> seconds = number_in<double>(text);
  if (seconds && *seconds >= 0) return seconds;
  throw Refusal{400, "seconds must be a number, such as 3600"};
}

std::uint64_t cursor_in(const http::Target& target) {
  const std::string text = parameter(target, "after");
  const std::optional<std::uint64_t> id = text.empty() ? UINT64_MAX : number_in<std::uint64_t>(text);
  if (!id) throw Refusal{400, "after must be what an earlier page gave as next"};
  return *id;
}

}  // namespace

struct RecentChanges::Record {
  [[nodiscard]] std::size_t bytes() const { return entry.json.size() + entry.words.size(); }
  [[nodiscard]] bool is_found_by(const Search& search) const {
    return search.is_in(entry.words) || std::ranges::any_of(entry.nodes, [&](const db::NodeId& node) {
             return search.finds(node.type, node.name);
           });
  }

  std::uint64_t id = 0;
  WallTime at;
  CommitEntry entry;
};

RecentChanges::RecentChanges(Client& client, Secrets secrets)
    : secrets_{secrets},
      recorder_{std::bind_front(&RecentChanges::keep_recording, this)},
      listener_{ClientAccess::commit_listeners(client), std::bind_front(&RecentChanges::hear, this)} {}

void RecentChanges::hear(const client::CommitNews& commit) {
  if (commit.difference.empty()) return;
  const std::lock_guard lock{mutex_};
  if (waiting_.size() < most_waiting_commits) {
    waiting_.push_back(commit);
    ++heard_;
    changed_.notify_all();
    return;
  }
  // The last one grows to cover this one too. So no change is missed, only who made it.
  client::CommitNews& last = waiting_.back();
  last.after = commit.after;
  last.difference += commit.difference;
  last.at = commit.at;
  last.server = commit.server;
  last.publishers = {};
}

void RecentChanges::keep_recording(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    const client::CommitNews commit = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    try {
      record(commit);
      lock.lock();
    } catch (const std::exception&) {  // A shortage of memory must not end the client.
      lock.lock();
      complete_since_ = commit.at;
    }
    ++recorded_;
    changed_.notify_all();
  }
}

void RecentChanges::record(const client::CommitNews& commit) {
  Records records;
  for (CommitEntry& entry : entries_of(commit, secrets_)) {
    formats::add_member(entry.json, "id", std::to_string(next_id_));
    records.push_back(std::make_shared<const Record>(Record{next_id_++, commit.at, std::move(entry)}));
  }

  const std::lock_guard lock{mutex_};
  for (const std::shared_ptr<const Record>& record : records) {
    records_.push_back(record);
    bytes_ += record->bytes();
  }
  for (; records_.size() > most_records || bytes_ > most_bytes; records_.pop_front()) {
    bytes_ -= records_.front()->bytes();
    complete_since_ = std::max(complete_since_, records_.front()->at);
  }
}

std::string RecentChanges::query(const http::Target& target) const {
  const Search search{parameter(target, "search")};
  const std::optional<double> seconds = seconds_in(target);
  const std::uint64_t cursor = cursor_in(target);
  const std::size_t limit = limit_in(target);

  std::unique_lock lock{mutex_};
  changed_.wait(lock, [this, heard = heard_] { return recorded_ >= heard; });
  const Records records = records_;  // A copy, because a commit must not wait for a search.
  const WallTime since = complete_since_;
  lock.unlock();

  const WallTime now = std::chrono::system_clock::now();
  std::size_t total = 0;
  std::vector<std::string_view> changes;
  boost::json::value next;
  std::uint64_t last_id = 0;
  for (const std::shared_ptr<const Record>& record : std::views::reverse(records)) {
    const bool is_too_old = seconds && now - record->at > std::chrono::duration<double>{*seconds};
    if (is_too_old || !record->is_found_by(search)) continue;
    ++total;
    if (record->id >= cursor) continue;
    if (changes.size() == limit) {
      next = std::to_string(last_id);
    } else {
      changes.push_back(record->entry.json);
      last_id = record->id;
    }
  }
  std::string reply = formats::serialise({{"total", total}, {"next", next}, {"since", in_utc(since)}});
  formats::add_member(reply, "changes", fmt::format("[{}]", fmt::join(changes, ",")));
  return reply;
}

}  // namespace ifmap_v1::introspection
