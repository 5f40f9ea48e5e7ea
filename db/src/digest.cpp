#include "ifmap/db/digest.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "base/number.hpp"
#include "db/src/store/digester.hpp"

namespace ifmap_v1::db {

Digest Digest::of(const Item& item) { return Digester{}.of(item); }

Digest Digest::parse(std::string_view text) {
  const std::optional<std::uint64_t> number = number_in<std::uint64_t>(text, 16);
  if (!number || text.size() != 16)
    throw std::invalid_argument{fmt::format("'{}' is not a digest, which has 16 hexadecimal digits", text)};
  return {*number};
}

std::string Digest::to_string() const { return fmt::format("{:016x}", sum); }

}  // namespace ifmap_v1::db
