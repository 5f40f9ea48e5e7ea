#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "ifmap/db/item.hpp"
#include "ifmap/db/uuid.hpp"

namespace ifmap_v1::db {

inline constexpr std::string_view id_perms = "id-perms";

/// The UUID in the canonical XML of an id-perms, if it has one.
std::optional<Uuid> uuid_in(std::string_view content);
/// Whether both have a UUID, and it is not the same.
bool has_new_uuid(std::span<const Metadata> before, std::span<const Metadata> after);

}  // namespace ifmap_v1::db
