#pragma once

#include <string>
#include <string_view>

#include "ifmap/namespace.hpp"

namespace ifmap_v1 {

/// Makes text from the graph safe for one line of a log or a terminal: control characters are spelled out as
/// `\x1b`, and a very long text is cut short.
std::string printable(std::string_view text);

}  // namespace ifmap_v1
