#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ifmap/discovery/registration.hpp"
#include "ifmap/discovery/source.hpp"

namespace ifmap_v1::zookeeper {

/// Service discovery in the layout of Apache Curator, and leader election. All that takes these throws
/// std::invalid_argument for bad options, and nothing needs ZooKeeper to be up yet.
struct Options {
  /// The ensemble and the base path: "zk1:2181,zk2:2181/services".
  std::string address;
  /// "USER:PASSWORD" for digest authentication. Nodes that we create are then writable only by that user.
  std::string digest = {};
  /// How long a registration outlives a process that has died. The ensemble may adjust it.
  std::chrono::milliseconds session_timeout = std::chrono::seconds{10};
  /// Its first line takes the place of `digest`. It is read again for each new session.
  std::filesystem::path digest_file = {};
};

std::shared_ptr<discovery::Source> source(const Options& options, const std::string& service = "IfmapServer");

/// While it is down, its entry says `"enabled": false` and gives the `"reason"`.
std::unique_ptr<discovery::Registration> registration(const Options& options,
                                                      const discovery::Instance& instance);

struct Candidate {
  /// What is to be led, such as a device. Those who name the same seat compete.
  std::string seat;
  /// Shown in ZooKeeper, for people.
  std::string name = {};
  /// Gives a fencing token on becoming the leader, and nothing on ceasing to be. A later leader's token is
  /// higher.
  std::function<void(std::optional<std::uint64_t> token)> on_leadership = {};
  /// As Instance::on_report. Neither may block or throw, or destroy the election.
  std::function<void(std::string_view problem)> on_report = {};
};

/// One candidate in an election, on a thread of its own. It stops leading as soon as it loses touch with
/// ZooKeeper; but a process that is frozen hears nothing, so only the token keeps two leaders apart.
class Election {
 public:
  Election(const Options& options, const Candidate& candidate);
  Election(const Election&) = delete;
  Election& operator=(const Election&) = delete;
  /// Resigns, which lets the next candidate in at once.
  ~Election();

  /// Joins the queue of candidates at its back, or leaves it. At first it is not in it. Any thread may call
  /// these.
  void stand();
  void resign();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1::zookeeper
