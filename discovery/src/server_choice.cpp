#include "discovery/internal/server_choice.hpp"

#include <algorithm>

namespace ifmap_v1::discovery {
namespace {

constexpr std::size_t most_remembered = 100;

}  // namespace

void ServerChoice::update(Listing listing) {
  if (listing.servers.empty()) return;
  if (!listing.ordered) std::ranges::shuffle(listing.servers, random_);
  for (const Server& server : listing.servers) admit(server);
  for (Entry& entry : queue_) {
    entry.is_listed =
        std::ranges::find(listing.servers, entry.server.url, &Server::url) != listing.servers.end();
  }
  if (queue_.size() > listing.servers.size() + most_remembered) {
    std::erase_if(queue_, [](const Entry& entry) { return !entry.is_listed; });
  }
}

void ServerChoice::admit(const Server& server) {
  if (const auto known = find(server.url); known != queue_.end()) {
    const bool keeps_its_place = known->has_failed || (known->is_listed && known->server == server);
    known->server = server;
    if (keeps_its_place) return;
    queue_.erase(known);
  }
  queue_.insert(std::ranges::find_if(queue_, &Entry::has_failed), {server, fresh_backoff_});
}

std::optional<ServerChoice::Candidate> ServerChoice::next(
    const std::function<bool(const std::string&)>& in_use) const {
  for (const Entry& entry : queue_) {
    if (entry.is_listed && !in_use(entry.server.url)) {
      return Candidate{entry.server.url, std::max(entry.not_before, not_before_)};
    }
  }
  return std::nullopt;
}

void ServerChoice::failed(const std::string& url, TimePoint now) {
  const auto found = find(url);
  if (found == queue_.end()) return;
  found->has_failed = true;
  found->not_before = now + found->backoff.next(random_);
  std::rotate(found, found + 1, queue_.end());
  not_before_ = now + up_to(spread, random_);
}

void ServerChoice::trying(const std::string& url) {
  if (const auto found = find(url); found != queue_.end()) found->has_failed = false;
}

void ServerChoice::reset_delays() {
  for (Entry& entry : queue_) {
    entry.backoff.reset();
    entry.not_before = {};
  }
}

TimePoint ServerChoice::not_before(const std::string& url) const {
  const std::optional<Candidate> only = next([&](const std::string& other) { return other != url; });
  return only ? only->not_before : not_before_;
}

bool ServerChoice::lists(const std::string& url) const {
  return std::ranges::any_of(queue_,
                             [&](const Entry& entry) { return entry.is_listed && entry.server.url == url; });
}

bool ServerChoice::remembers(const std::string& url) const {
  return std::ranges::any_of(queue_, [&](const Entry& entry) { return entry.server.url == url; });
}

std::vector<std::string> ServerChoice::urls() const {
  std::vector<std::string> listed;
  for (const Entry& entry : queue_) {
    if (entry.is_listed) listed.push_back(entry.server.url);
  }
  return listed;
}

std::vector<ServerChoice::Entry>::iterator ServerChoice::find(const std::string& url) {
  return std::ranges::find_if(queue_, [&](const Entry& entry) { return entry.server.url == url; });
}

}  // namespace ifmap_v1::discovery
