#pragma once

#include <array>
#include <string_view>

namespace ifmap_v1 {

/// For the inner loops, where find_first_of() would search its list again for every byte.
class ByteSet {
 public:
  constexpr explicit ByteSet(std::string_view members) {
    for (const char byte : members) table_.at(static_cast<unsigned char>(byte)) = 1;
  }

  static constexpr ByteSet where(auto is_member) {
    ByteSet set{""};
    for (std::size_t byte = 0; byte < set.table_.size(); ++byte)
      set.table_.at(byte) = is_member(static_cast<char>(byte)) ? 1 : 0;
    return set;
  }

  [[nodiscard]] bool has(char byte) const { return table_.at(static_cast<unsigned char>(byte)) != 0; }

  [[nodiscard]] bool has_all_of(std::string_view text) const {
    unsigned all = 1;
#pragma GCC unroll 4
    for (const char byte : text) all &= table_.at(static_cast<unsigned char>(byte));
    return all != 0;
  }

 private:
  std::array<unsigned char, 256> table_{};
};

}  // namespace ifmap_v1
