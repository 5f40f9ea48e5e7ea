#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "db/src/large_pages.hpp"

namespace ifmap_v1::db {

/// An immutable string the size of one pointer. There are millions, and std::string is four times that.
class Text {
 public:
  Text() = default;

  explicit Text(std::string_view text) {
    if (text.empty()) return;
    const auto length = static_cast<Length>(text.size());
    bytes_ = std::make_unique_for_overwrite<Bytes>(sizeof length + length);
    std::memcpy(bytes_.get(), &length, sizeof length);
    std::memcpy(&bytes_[sizeof length], text.data(), length);
  }

  [[nodiscard]] std::string_view view() const {
    if (!bytes_) return {};
    Length length = 0;
    std::memcpy(&length, bytes_.get(), sizeof length);
    return {&bytes_[sizeof length], length};
  }

  /// Asks for its first cache lines, without waiting to learn its length.
  void prefetch(std::size_t lines) const {
    // A prefetch beyond the end is harmless, but a pointer to there is not allowed.
    const auto start = std::bit_cast<std::uintptr_t>(bytes_.get());
    for (std::size_t line = 0; start != 0 && line < lines; ++line)
      fetch_soon(std::bit_cast<const void*>(start + (line * 64)));
  }

  /// With the allocator's own header and rounding.
  static std::size_t memory_for(std::string_view text) { return text.empty() ? 0 : text.size() + 24; }

 private:
  using Length = std::uint32_t;
  using Bytes = char[];  // NOLINT(*-avoid-c-arrays): the size is kept in the bytes themselves
  std::unique_ptr<Bytes> bytes_;
};

}  // namespace ifmap_v1::db
