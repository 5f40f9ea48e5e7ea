#include "ifmap/program/shortages.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <tuple>

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include "ifmap/program/console.hpp"

namespace ifmap_v1::cli {
namespace {

/// For each thread, glibc reserves 64 MiB for a heap and 8 MiB for a stack. Where the heap does not fit,
/// every allocation of that thread takes a page and a system call.
void reserve_little() {
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet
  pthread_attr_t attributes{};
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{2} << 20U);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

[[noreturn]] void on_uncaught() {
  // There may be no memory even for the exception.
  if (!std::current_exception() && errno == ENOMEM) end_if_it_is_a_shortage(std::bad_alloc{});
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    end_if_it_is_a_shortage(error);
    std::ignore = std::fprintf(stderr, "uncaught exception: %s\n", error.what());
  }
  std::abort();
}

/// Before the other constructors, in which memory can already run out.
[[gnu::constructor(101)]] void watch_for_uncaught() { std::set_terminate(on_uncaught); }

}  // namespace

void spare_the_address_space() {
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) reserve_little();
}

void end_if_it_is_a_shortage(const std::exception& error) {
  // std::thread adds no text to the error. A write to a full pipe has the same code, but says what it was
  // doing.
  const bool lacks_a_thread = std::string_view{error.what()} == strerrordesc_np(EAGAIN);
  if (!lacks_a_thread && dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return;
  std::ignore = std::fprintf(stderr, "%s: error: out of memory%s; see the limits that `ulimit -a` shows\n",
                             program_invocation_short_name, lacks_a_thread ? " or threads" : "");
  std::_Exit(static_cast<int>(Exit::bad_input));
}

}  // namespace ifmap_v1::cli
