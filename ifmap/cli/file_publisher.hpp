#pragma once

#include <set>

#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/generation_record.hpp"
#include "ifmap/publisher/core.hpp"

namespace ifmap_v1::cli {

/// Throws unless it is an XML dump that is whole, or that --force vouches for.
Snapshot read_whole_dump(const Publish& command);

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
  /// Only while it is writing. Throws if the file is bad, and has then changed nothing.
  void take_up(const Snapshot& file);

  /// For a single run: nothing while a server may yet be published to. After that it stops, and logs what has
  /// failed.
  [[nodiscard]] std::optional<Exit> outcome();

 private:
  struct Server : PublishedServer {
    std::optional<std::string> objection;
    bool is_ahead = false;
  };
  [[nodiscard]] std::vector<Server> servers() const;
  [[nodiscard]] std::string refusal_of(const Server& server) const;

  Phase decide_whether_to_write();
  /// Returns whether it has raised the generation.
  bool pass_a_server(const std::vector<Server>& servers);
  /// Returns the generation to use, which is higher if it cannot be recorded.
  std::uint64_t record(std::uint64_t generation, db::Digest digest);

  const Publish* command_;
  Marker first_marker_;
  bool is_generation_exact_;
  PublisherOptions options_;
  GenerationRecord record_;
  publisher::Core core_;

  Phase phase_ = Phase::reading;
  bool knows_a_generation_ = false;  ///< From the user, the file, the record or a server.
  bool has_failed_to_record_ = false;
  std::set<std::string> settled_;  ///< Servers that have been current, or have been passed once.
};

}  // namespace ifmap_v1::cli
