#pragma once

#include <string>

#include "ifmap/publisher/server_copy.hpp"

namespace ifmap_v1::publisher {

/// For a publisher of files, which may be the wrong ones. A program that owns the database needs neither.
struct Caution {
  /// Servers are read back, but get nothing until writes are allowed.
  bool waits_to_write = false;
  /// A server gets nothing while there is an objection to writing to it.
  bool heeds_objections = false;
};

/// What reading a server back has shown.
struct Findings {
  std::string objection = {};  ///< All the reasons why it is sent nothing.
  /// It has items of ours and no marker, so nothing shows which generation its clients have seen.
  bool has_unmarked_items = false;
};

// Each gives its objections, or an empty text.
std::string objection_to_deleting(std::size_t deletes, std::size_t items, bool loses_every_link);
/// Another database and a mass delete count only for the first write. Others' items always do: after a
/// restart, our marker would have clients delete those that are yet to be published again.
std::string objection_to_writing(const ServerCopy& server, const std::string& database, bool is_first_write);

}  // namespace ifmap_v1::publisher
