#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "ifmap/publisher.hpp"

namespace ifmap_v1::cli {

/// The last generation that `ifmap publish` has given these servers, kept on the disk. A restarted server has
/// forgotten it, and its clients have not.
///
/// Each server, database and root has a file in the user's state directory, with a generation and its digest.
class GenerationRecord {
 public:
  explicit GenerationRecord(const PublisherOptions& options);

  /// The lowest generation that contents with this digest may have. Nothing if none is recorded.
  [[nodiscard]] std::optional<std::uint64_t> lowest_for(db::Digest digest) const;
  /// Throws if it cannot be written. A higher generation stays recorded.
  void write(std::uint64_t generation, db::Digest digest) const;

 private:
  std::vector<std::filesystem::path> files_;
};

}  // namespace ifmap_v1::cli
