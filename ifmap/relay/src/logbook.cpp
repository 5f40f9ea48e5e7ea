#include "ifmap/relay/src/logbook.hpp"

#include <algorithm>

namespace ifmap_v1::relay {
namespace {

constexpr std::size_t most_listed = 20;
/// A subscriber that is locked out tries again well within this time.
constexpr std::chrono::minutes listing_time{10};

std::string host_of(const std::string& address) { return address.substr(0, address.rfind(':')); }

}  // namespace

void Logbook::refused(const std::string& address, const std::string& why, const std::string& user) {
  ++refusals_;
  const TimePoint now = Clock::now();
  RefusedClient client{host_of(address), user, why, 1, now};
  const auto earlier = std::ranges::find_if(
      refused_, [&](const RefusedClient& each) { return each.host == client.host && each.user == user; });
  if (earlier != refused_.end()) {
    client.times += earlier->times;
    refused_.erase(earlier);
  }
  refused_.insert(refused_.begin(), std::move(client));
  if (refused_.size() > most_listed) refused_.pop_back();

  if (now < silent_until_) return;
  silent_until_ = now + std::chrono::seconds{10};
  log(LogLevel::warning, "refused " + address + ": " + why);
}

void Logbook::admitted(const std::string& address, const std::string& user) {
  std::erase_if(refused_, [&](const RefusedClient& each) {
    return each.host == host_of(address) && each.user == user;
  });
}

void Logbook::describe(RelayStatus& status) const {
  status.refusals = refusals_;
  status.refused = refused_;
  std::erase_if(status.refused, [since = Clock::now() - listing_time](const RefusedClient& each) {
    return each.last_at < since;
  });
}

}  // namespace ifmap_v1::relay
