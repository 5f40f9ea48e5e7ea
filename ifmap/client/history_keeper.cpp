#include "ifmap/client/history_keeper.hpp"

#include <utility>

namespace ifmap_v1::client {
namespace {

using std::chrono::system_clock;

constexpr std::size_t most_transitions = 100;
constexpr std::size_t most_losses = 10;
constexpr std::size_t most_servers = 64;

template <class Event>
void keep_last(std::deque<Event>& events, Event event, std::size_t most) {
  events.push_back(std::move(event));
  if (events.size() > most) events.pop_front();
}

}  // namespace

void HistoryKeeper::listed(const discovery::Listing& listing) {
  if (listing.servers.empty()) return;  // The last listing stays in force.
  const std::lock_guard lock{mutex_};
  for (auto& [url, server] : history_.servers) server.listed = false;
  for (const discovery::Server& server : listing.servers) history_.servers[server.url].listed = true;
  if (history_.servers.size() > most_servers)
    std::erase_if(history_.servers, [](const auto& entry) { return !entry.second.listed; });
}

void HistoryKeeper::committed(const std::string& server) {
  const std::lock_guard lock{mutex_};
  history_.servers[server].last_commit = system_clock::now();
}

void HistoryKeeper::record(std::span<const sync::Action> actions) {
  const std::lock_guard lock{mutex_};
  for (const sync::Action& action : actions)
    std::visit([this](const auto& each) { this->note(each); }, action);
}

History HistoryKeeper::history() const {
  const std::lock_guard lock{mutex_};
  return history_;
}

void HistoryKeeper::note(const sync::Subscribe& action) { ++history_.servers[action.server].sessions; }

void HistoryKeeper::note(const sync::Lost& action) {
  ServerHistory& server = history_.servers[action.server];
  ++server.losses;
  keep_last(server.recent_losses, {system_clock::now(), action.cause}, most_losses);
}

/// A long outage or a refill must not push out the transitions that explain it.
void HistoryKeeper::note(const sync::Announce& action) {
  const Status& now = action.status;
  Transition* last = history_.transitions.empty() ? nullptr : &history_.transitions.back();
  const bool has_moved = now.last_move && std::exchange(moved_at_, now.last_move->at) != now.last_move->at;
  if (!has_moved && last != nullptr && last->state == now.state) {
    if (now.state == State::connecting) return;
    if (now.server == last->server) {
      last->reason = now.reason;
      return;
    }
  }
  keep_last(
      history_.transitions,
      {system_clock::now(), now.state, now.server, now.reason, has_moved ? now.last_move : std::nullopt},
      most_transitions);
}

}  // namespace ifmap_v1::client
