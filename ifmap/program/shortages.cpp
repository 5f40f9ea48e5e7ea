#include "ifmap/program/shortages.hpp"

#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>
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
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    end_if_it_is_a_shortage(error);
    std::ignore = std::fprintf(stderr, "uncaught exception: %s\n", error.what());
  }
  std::abort();
}

}  // namespace

void prepare_for_shortages() {
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) reserve_little();
  std::set_terminate(on_uncaught);
}

void end_if_it_is_a_shortage(const std::exception& error) {
  const auto* of_the_system = dynamic_cast<const std::system_error*>(&error);
  const bool lacks_a_thread =
      of_the_system != nullptr && of_the_system->code() == std::errc::resource_unavailable_try_again;
  if (!lacks_a_thread && dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return;
  std::ignore = std::fprintf(stderr, "%.*s: error: out of memory%s; see the limits that `ulimit -a` shows\n",
                             static_cast<int>(program_name().size()), program_name().data(),
                             lacks_a_thread ? " or threads" : "");
  std::_Exit(static_cast<int>(Exit::bad_input));
}

}  // namespace ifmap_v1::cli
