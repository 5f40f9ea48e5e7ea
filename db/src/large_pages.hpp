#pragma once

#include <cstddef>
#include <memory>
#include <new>

#include <sys/mman.h>

namespace ifmap_v1::db {

/// An allocator for tables that are read at random. In small pages most such reads of a large table also miss
/// the TLB. A large table also goes straight back to the system when it is freed.
template <class T>
struct LargePages {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name

  LargePages() = default;
  template <class Other>
  explicit LargePages(LargePages<Other> /*other*/) {}

  static T* allocate(std::size_t count) {
    if (!is_large(count)) return std::allocator<T>{}.allocate(count);
    void* memory =
        mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc{};
    madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }

  static void deallocate(T* memory, std::size_t count) {
    is_large(count) ? void(munmap(memory, count * sizeof(T))) : std::allocator<T>{}.deallocate(memory, count);
  }

  static bool is_large(std::size_t count) { return count * sizeof(T) >= (std::size_t{2} << 20U); }
  bool operator==(const LargePages&) const = default;
};

inline void fetch_soon(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // Or GCC finds that the caller has no effect, and drops the call.
}

}  // namespace ifmap_v1::db
