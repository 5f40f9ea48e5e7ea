// Whatever file is accepted can be shown in every format, and its dumps read back to an equal graph.

#include <sstream>

#include <sys/mman.h>
#include <unistd.h>

#include "ifmap/output.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

std::filesystem::path file_with(std::string_view text) {
  static const int descriptor = memfd_create("dump", 0);
  ifmap_v1::fuzz::check(
      ftruncate(descriptor, 0) == 0 && pwrite(descriptor, text.data(), text.size(), 0) == std::ssize(text),
      "the file is written");
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace ifmap_v1;
  const std::filesystem::path file = file_with(fuzz::as_text(bytes, size));
  const Result<Snapshot> snapshot = read_files({file});
  if (!snapshot) {
    fuzz::check_is_harmless(snapshot.error().message);
    return 0;
  }
  for (const Format format :
       {Format::json, Format::ndjson, Format::xml, Format::text, Format::tree, Format::dot}) {
    if (format == Format::xml && snapshot->from_json) continue;
    std::ostringstream out;
    write(out, snapshot.value(), format);
    fuzz::check_is_harmless(out.view());
    if (format > Format::xml) continue;
    const Result<Snapshot> back = read_files({file_with(out.view())});
    fuzz::check(static_cast<bool>(back), back ? "" : back.error().message);
    std::ostringstream differences;
    const bool is_equal = write_diff(differences, snapshot.value(), back.value(), DiffFormat::text).empty();
    fuzz::check(is_equal, "a dump reads back equal:\n" + differences.str());
  }
  return 0;
}
