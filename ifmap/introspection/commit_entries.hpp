#pragma once

#include <string>
#include <vector>

#include "ifmap/client/commit_news.hpp"
#include "ifmap/introspection/queries.hpp"

namespace ifmap_v1::introspection {

/// An element of /changes, but for its id.
struct CommitEntry {
  std::string json;                    ///< As text, it takes a fraction of a document's memory.
  std::string words;                   ///< What a search looks at, beside the nodes.
  std::vector<db::NodeId> nodes = {};  ///< Those that it is about.
};

/// An entry for each node and link that the commit has changed. For the first graph, and for a commit that is
/// too large to list in full, the last entry counts its items.
std::vector<CommitEntry> entries_of(const client::CommitNews& commit, Secrets secrets);

}  // namespace ifmap_v1::introspection
