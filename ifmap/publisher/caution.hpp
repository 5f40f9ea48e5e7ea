#pragma once

#include <string>

#include "ifmap/publisher/server_copy.hpp"

namespace ifmap_v1::publisher {

/// For a publisher of files, which may be the wrong ones. A program that owns the database needs neither.
struct Caution {
  /// Servers are read back, but get nothing until writes are allowed.
  bool waits_to_write = false;
  /// Nothing is done to which one of the functions below objects.
  bool heeds_objections = false;
};

// Each gives its objection, or an empty text.
std::string objection_to_deleting(std::size_t deletes, std::size_t items, bool loses_every_link);
/// To the first write to a server.
std::string objection_to_taking_over(const ServerCopy& server, const std::string& database);
/// To any write. After a restart, our marker would have clients delete the items that the others have yet to
/// publish again.
std::string objection_to_sharing(const ServerCopy& server);

}  // namespace ifmap_v1::publisher
