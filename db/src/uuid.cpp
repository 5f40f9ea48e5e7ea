#include "ifmap/db/uuid.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include <fmt/format.h>

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::db {
namespace {

/// In canonical XML a tag has one spelling and text holds no '<', so it can be found without parsing.
std::optional<std::uint64_t> number_after(std::string_view content, std::string_view tag) {
  const std::size_t at = content.find(tag);
  if (at == std::string_view::npos) return std::nullopt;
  content.remove_prefix(std::min(content.find_first_not_of(" \t\n", at + tag.size()), content.size()));
  std::uint64_t number = 0;
  if (std::from_chars(content.begin(), content.end(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

}  // namespace

Uuid Uuid::parse(std::string_view text) {
  std::string digits{text};
  std::erase(digits, '-');
  if (digits.size() != 32 || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
    throw std::invalid_argument{"'" + std::string{text} + "' is not a UUID"};
  }
  return {std::stoull(digits.substr(0, 16), nullptr, 16), std::stoull(digits.substr(16), nullptr, 16)};
}

std::string Uuid::to_string() const {
  return fmt::format("{:016x}{:016x}", high, low)
      .insert(20, "-")
      .insert(16, "-")
      .insert(12, "-")
      .insert(8, "-");
}

std::optional<Uuid> uuid_in(std::string_view content) {
  const std::optional<std::uint64_t> high = number_after(content, "<uuid-mslong>");
  const std::optional<std::uint64_t> low = number_after(content, "<uuid-lslong>");
  if (!high || !low) return std::nullopt;
  return Uuid{*high, *low};
}

bool has_new_uuid(std::span<const Metadata> before, std::span<const Metadata> after) {
  const auto uuid_among = [](std::span<const Metadata> properties) {
    const auto found = std::ranges::find(properties, id_perms, &Metadata::name);
    return found == properties.end() ? std::nullopt : uuid_in(found->value.content);
  };
  const std::optional<Uuid> old_uuid = uuid_among(before);
  const std::optional<Uuid> new_uuid = uuid_among(after);
  return old_uuid && new_uuid && old_uuid != new_uuid;
}

}  // namespace ifmap_v1::db
