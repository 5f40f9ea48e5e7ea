#include "ifmap/publisher/item_sizes.hpp"

#include <algorithm>

#include "base/escape.hpp"
#include "ifmap/db/digest.hpp"
#include "ifmap/names.hpp"
#include "ifmap/protocol/metadata.hpp"
#include "ifmap/protocol/over_limit.hpp"

namespace ifmap_v1::publisher {
namespace {

/// For the publisher's id and the timestamps, which a server adds to each value.
constexpr std::size_t stamp_size = 160;
/// For the tags around the values, and a marker among them.
constexpr std::size_t frame_size = 512;

}  // namespace

void ItemSizes::add(const db::Item& value) {
  Sizes& sizes = sizes_[db::Digest::of({value.node, value.peer, {}}).sum];
  xml_.clear();
  if (sizes.as_sent == 0) {
    sizes = {frame_size, frame_size};
    protocol::append_ends(xml_, value);
  }
  protocol::append_metadata(xml_, value.metadata);
  sizes.as_sent += xml_.size() + stamp_size;
  sizes.spelled_out += protocol::size_of(value) + stamp_size;
  if (std::max(sizes.as_sent, sizes.spelled_out) <= most_) return;
  const std::string place = to_string(value.node) + (value.peer ? " -- " + to_string(*value.peer) : "");
  throw std::invalid_argument{protocol::over_limit(
      "cannot publish " + printable(place) + ": no client could read it, since its values together are",
      "max-item-size", most_)};
}

}  // namespace ifmap_v1::publisher
