#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ifmap/client/commit_news.hpp"
#include "ifmap/relay/src/results.hpp"

namespace ifmap_v1::relay {

using EditionPtr = std::shared_ptr<const Edition>;

/// What one search or subscription is owed.
struct Order {
  EditionPtr known;  ///< What it has been sent. Null asks for a snapshot.
  EditionPtr latest;
  Search search;
  std::string name = {};  ///< Empty for a search.

  bool operator==(const Order&) const = default;
};

/// Contrail asks for "everything" as 255 links from the root. That includes what no link attaches to the
/// root, such as an item that the graph keeps: to leave it out would be to delete it.
bool asks_for_everything(const Search& search, const Edition& edition);

/// The results, measured. They are empty if nothing that the order covers has changed. Nothing if that would
/// take a look at more than `most` items.
std::optional<Results> plan(const Order& order, const std::string& stamp, std::size_t most);

}  // namespace ifmap_v1::relay
