#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "ifmap/namespace.hpp"

namespace ifmap::db {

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

 private:
  using Length = std::uint32_t;
  using Bytes = char[];  // NOLINT(*-avoid-c-arrays): the size is kept in the bytes themselves
  std::unique_ptr<Bytes> bytes_;
};

}  // namespace ifmap::db
