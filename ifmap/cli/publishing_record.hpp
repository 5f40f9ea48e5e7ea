#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "ifmap/publisher.hpp"

namespace ifmap_v1::cli {

/// What `ifmap publish` has last given these servers, kept on the disk. A restarted server has forgotten
/// that, and its clients have not. For each database and root, every server has a file in the user's state
/// directory. So has a file that is followed, since its servers may be replaced or renamed.
class PublishingRecord {
 public:
  struct Entry {
    std::uint64_t generation = 0;
    db::Digest digest;
    std::size_t items = 0;

    [[nodiscard]] std::uint64_t lowest_generation_for(db::Digest contents) const {
      return contents == digest ? generation : generation + 1;
    }
    bool operator==(const Entry&) const = default;
  };

  /// `followed` is empty for a single run.
  PublishingRecord(const PublisherOptions& options, const std::filesystem::path& followed);

  /// The one with the highest generation.
  [[nodiscard]] std::optional<Entry> last() const;
  /// Throws std::runtime_error if it cannot be written.
  void write(const Entry& entry) const;

 private:
  std::vector<std::filesystem::path> files_;
};

}  // namespace ifmap_v1::cli
