#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ifmap/formats/region.hpp"
#include "ifmap/selector.hpp"

namespace ifmap_v1::formats {

/// What a Selector chooses from one view, in the view's orders.
struct Excerpt {
  Excerpt(const db::View& view, const Selector& selector);

  [[nodiscard]] db::Counts counts() const;
  [[nodiscard]] bool lacks_the_centre_of(const Selector& selector) const {
    return centres.empty() && !(selector.around.empty() && selector.share.empty());
  }

  std::vector<db::Node> centres;  ///< What `around` or `share` names.
  std::optional<Region> share;
  std::vector<db::Node> nodes;
  std::vector<db::Link> links;
};

/// Each way in which the text can be read: as `TYPE:NAME`, as a UUID and as a bare name.
db::Centres centres_called(std::string text);
/// The nodes that `TYPE:NAME`, a UUID or a bare name stands for.
std::vector<db::Node> nodes_called(const db::View& view, const std::string& text);
/// What `around` or `share` asks for. Throws std::invalid_argument if it has both.
std::optional<db::Reach> reach_of(const Selector& selector);
[[noreturn]] void refuse_unknown_centre(const db::View& view, const Selector& selector);

// The other tests of a selector.
bool admits(const Selector& selector, NodeOrder node);
bool admits(const Selector& selector, std::string_view link_type, NodeOrder one_end, NodeOrder other_end);

}  // namespace ifmap_v1::formats
