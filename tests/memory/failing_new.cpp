#include "tests/memory/failing_new.hpp"

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <optional>
#include <utility>

namespace {

std::optional<std::size_t>& allocations_left() {
  thread_local std::optional<std::size_t> left;
  return left;
}

std::atomic<std::thread::id>& thread_to_fail() {
  static std::atomic<std::thread::id> thread;
  return thread;
}

std::atomic<std::size_t>& size_to_fail() {
  static std::atomic<std::size_t> size = SIZE_MAX;
  return size;
}

}  // namespace

// NOLINTBEGIN(cppcoreguidelines-no-malloc): this is the allocator
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  std::thread::id self = std::this_thread::get_id();
  if (size >= 2048 && thread_to_fail().compare_exchange_strong(self, {})) return nullptr;
  if (size >= size_to_fail() && size >= size_to_fail().exchange(SIZE_MAX)) return nullptr;
  std::optional<std::size_t>& left = allocations_left();
  if (left == 0U) return nullptr;
  if (left) --*left;
  return std::malloc(size);
}

void* operator new(std::size_t size) {
  void* memory = operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc{};
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(cppcoreguidelines-no-malloc)

void ifmap_v1::test::fail_one_large_allocation(std::thread::id thread) { thread_to_fail() = thread; }

void ifmap_v1::test::fail_one_allocation_of(std::size_t size) { size_to_fail() = size; }

bool ifmap_v1::test::succeeds_with_allocations(std::size_t allowed, const std::function<void()>& work) {
  bool has_succeeded = true;
  const std::optional<std::size_t> outside = std::exchange(allocations_left(), allowed);
  try {
    work();
  } catch (const std::bad_alloc&) {
    has_succeeded = false;
  }
  allocations_left() = outside;
  return has_succeeded;
}
