#include "ifmap/introspection/recent_changes.hpp"

#include <algorithm>
#include <ranges>

#include "base/time.hpp"
#include "ifmap/client/client_access.hpp"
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

/// All the text in a part of an entry, without the names of its members, which every entry has.
// NOLINTNEXTLINE(misc-no-recursion): an entry is three levels deep
void append_words(std::string& out, const boost::json::value& value) {
  if (value.is_string()) {
    out.append(value.get_string()).append("\n");
  } else if (value.is_object()) {
    for (const auto& member : value.get_object()) append_words(out, member.value());
  } else if (value.is_array()) {
    for (const boost::json::value& each : value.get_array()) append_words(out, each);
  }
}

}  // namespace

struct RecentChanges::Record {
  [[nodiscard]] std::size_t bytes() const { return json.size() + words.size(); }
  [[nodiscard]] bool is_found_by(const Search& search) const {
    return search.is_in(words) || std::ranges::any_of(nodes, [&](const db::NodeId& node) {
             return search.finds(node.type, node.name);
           });
  }

  std::uint64_t id = 0;
  WallTime at;
  std::string json;  ///< As text, it takes a fraction of a document's memory.
  std::string words;
  std::vector<db::NodeId> nodes;
};

RecentChanges::RecentChanges(Client& client, Secrets secrets)
    : listeners_{&ClientAccess::commit_listeners(client)},
      secrets_{secrets},
      listener_{std::bind_front(&RecentChanges::hear, this)},
      recorder_{std::bind_front(&RecentChanges::keep_recording, this)} {
  listeners_->add(listener_);
}

RecentChanges::~RecentChanges() { listeners_->remove(listener_); }

void RecentChanges::hear(const client::CommitNews& commit) {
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
  last.difference = {last.difference.added + commit.difference.added,
                     last.difference.changed + commit.difference.changed,
                     last.difference.deleted + commit.difference.deleted};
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
    Record record{
        .id = next_id_++, .at = commit.at, .json = {}, .words = {}, .nodes = std::move(entry.nodes)};
    entry.json["id"] = record.id;
    record.json = formats::serialise(entry.json);
    for (const char* name : {"publisher", "link", "fields"}) append_words(record.words, entry.json[name]);
    records.push_back(std::make_shared<const Record>(std::move(record)));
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

boost::json::object RecentChanges::query(const http::Target& target) const {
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
  boost::json::array changes;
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
      changes.push_back(formats::parse_json(record->json));
      last_id = record->id;
    }
  }
  return {{"total", total}, {"next", next}, {"since", in_utc(since)}, {"changes", std::move(changes)}};
}

}  // namespace ifmap_v1::introspection
