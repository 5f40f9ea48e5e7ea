#pragma once

#include <optional>

#include "ifmap/marker.hpp"
#include "ifmap/publisher/goal.hpp"

namespace ifmap_v1::publisher {

/// How far one server has come in our database. It outlives sessions and restarts, as the clients' memory of
/// that server does.
class GenerationFloor {
 public:
  void on_marker(const Marker& marker) {
    if (marker.generation >= highest_.generation) highest_ = marker;
  }
  /// We have marked this generation, or have found it marked with our very contents.
  void claim(std::uint64_t generation) { claimed_ = generation; }

  [[nodiscard]] std::optional<std::uint64_t> generation() const { return highest_.generation; }

  /// Whether the goal would take the server back, or give other contents to the generation that it has shown.
  [[nodiscard]] bool forbids(const Goal& goal) const {
    if (highest_.generation != goal.generation) return highest_.generation > goal.generation;
    return highest_.digest != goal.digest && claimed_ != goal.generation;
  }

 private:
  Marker highest_;
  std::optional<std::uint64_t> claimed_;
};

}  // namespace ifmap_v1::publisher
