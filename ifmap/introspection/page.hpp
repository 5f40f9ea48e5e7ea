#pragma once

#include <string_view>

namespace ifmap_v1::introspection {

/// A file of the directory page/, as it was at build time. Empty if there is none of that name.
std::string_view page_file(std::string_view name);

}  // namespace ifmap_v1::introspection
