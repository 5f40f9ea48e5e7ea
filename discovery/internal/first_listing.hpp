#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>

#include "base/time.hpp"
#include "ifmap/discovery/source.hpp"

namespace ifmap_v1::discovery {

/// What a source says first: a listing, or else why it has none.
struct FirstListing {
  std::vector<Server> servers = {};
  std::string problem = "no answer";
};

/// The problem of a discovery service that has answered, with an empty list.
inline std::string none_is_listed(const std::string& service) { return "it lists no " + service; }

/// For a program that asks only once.
inline FirstListing first_listing(Source& source, Duration timeout, const std::stop_token& stop = {}) {
  std::mutex mutex;
  std::condition_variable_any heard;
  std::optional<FirstListing> first;
  const auto hear = [&](FirstListing said) {
    const std::lock_guard lock{mutex};
    if (!first) first = std::move(said);
    heard.notify_all();
  };
  source.start({[&](Listing listing) { hear({std::move(listing.servers), "it lists no server"}); },
                [&](std::string problem) { hear({{}, std::move(problem)}); }});
  std::unique_lock lock{mutex};
  heard.wait_for(lock, stop, timeout, [&] { return first.has_value(); });
  lock.unlock();
  source.stop();
  return first.value_or(FirstListing{});
}

}  // namespace ifmap_v1::discovery
