#pragma once

/// Whether these enumerators are still 0, 1, 2 and so on. Programs compare them, and index tables by them.
template <class... Enumerators>
constexpr bool are_numbered_in_order(Enumerators... enumerators) {
  int next = 0;
  return ((static_cast<int>(enumerators) == next++) && ...);
}
