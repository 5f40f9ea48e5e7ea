#pragma once

#include <string>
#include <string_view>

#include "ifmap/result.hpp"
#include "ifmap/sync/evidence/provenance.hpp"

namespace ifmap_v1::client {

/// All of it but the marker, as one line of JSON.
std::string provenance_text(const sync::Provenance& provenance);
Result<sync::Provenance> read_provenance(std::string_view text);

}  // namespace ifmap_v1::client
