#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "ifmap/discovery/registration.hpp"
#include "ifmap/discovery/source.hpp"

namespace ifmap::zookeeper {

/// Service discovery in the layout of Apache Curator. Both functions throw std::invalid_argument for bad
/// options, and neither needs ZooKeeper to be up yet.
struct Options {
  /// The ensemble and the base path: "zk1:2181,zk2:2181/services".
  std::string address;
  /// "USER:PASSWORD" for digest authentication. Nodes that we create are then writable only by that user.
  std::string digest = {};
  /// How long a registration outlives a process that has died. The ensemble may adjust it.
  std::chrono::milliseconds session_timeout = std::chrono::seconds{10};
};

std::shared_ptr<discovery::Source> source(const Options& options, const std::string& service = "IfmapServer");

/// While it is down, its entry says `"enabled": false` and gives the `"reason"`.
std::unique_ptr<discovery::Registration> registration(const Options& options,
                                                      const discovery::Instance& instance);

}  // namespace ifmap::zookeeper
