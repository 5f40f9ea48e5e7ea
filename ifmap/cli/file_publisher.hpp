#pragma once

#include <deque>
#include <set>

#include "ifmap/cli/file_contents.hpp"
#include "ifmap/cli/publishing_record.hpp"
#include "ifmap/publisher/core.hpp"

namespace ifmap_v1::cli {

/// Publishes files, which may be the wrong ones, and whose generations may be missing, repeated or old.
///
/// It writes nothing until every server has been read back, or has failed. By then it knows whether any of
/// them must be refused, and which generation is above all that their clients may have seen.
class FilePublisher {
 public:
  enum class Phase : std::uint8_t { reading, refused, writing };

  FilePublisher(const Publish& command, const Snapshot& file);

  /// Call it often. It logs the reasons for a refusal, after which it must not be called again.
  Phase look_at_servers();
  /// Only while it is writing. Throws if the file is bad, and the last one then stays published.
  void take_up(const Snapshot& file);

  /// For a single run: nothing while a server may yet be published to. After that it stops, and logs what has
  /// failed.
  [[nodiscard]] std::optional<Exit> outcome();

 private:
  struct Server : PublishedServer {
    std::optional<publisher::Findings> findings;
    bool is_ahead = false;

    [[nodiscard]] bool has_a_generation() const { return generation.has_value(); }
    [[nodiscard]] bool has_unmarked_items() const { return findings && findings->has_unmarked_items; }
  };

  [[nodiscard]] std::optional<std::uint64_t> first_generation() const;
  [[nodiscard]] std::vector<Server> servers() const;
  // These two are empty if there is nothing to refuse.
  [[nodiscard]] std::string refusal_of(const Server& server) const;
  /// For servers of which none has a marker, and so none can say what its clients have.
  [[nodiscard]] std::string refusal_without_markers(bool has_unmarked_items) const;
  /// All of them, since --force waives them all.
  [[nodiscard]] std::vector<std::string> refusals(const std::vector<Server>& servers) const;

  Phase decide_whether_to_write();
  /// Returns whether it has raised the generation.
  bool pass_a_server(const std::vector<Server>& servers);
  void record(std::uint64_t generation, const FileContents& contents);
  /// The most items that were published within the last ten minutes, so that small steps add up.
  std::size_t recent_peak();

  const Publish* command_;
  Marker first_marker_;
  bool is_generation_exact_;
  PublisherOptions options_;
  PublishingRecord record_;
  std::optional<PublishingRecord::Entry> earlier_run_;
  FileContents contents_;
  publisher::Core core_;

  Phase phase_ = Phase::reading;
  std::set<std::string> settled_;  ///< Servers that have been current, or have been passed once.
  std::deque<std::pair<TimePoint, std::size_t>> replaced_;  ///< When each earlier file went, and its items.
};

}  // namespace ifmap_v1::cli
