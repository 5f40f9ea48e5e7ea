#include "base/text_file.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <system_error>

#include <boost/algorithm/string/replace.hpp>
#include <boost/endian/conversion.hpp>
#include <boost/locale/encoding_utf.hpp>

namespace ifmap_v1 {
namespace {

Error last_system_error() { return {Cause::bad_input, std::generic_category().message(errno)}; }

/// Windows shells save redirected output as UTF-16. `bytes` starts with its byte-order mark.
Result<std::string> from_utf16(std::string_view bytes) {
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  if (units.front() != u'\uFEFF') {
    for (char16_t& unit : units) boost::endian::endian_reverse_inplace(unit);
  }
  try {
    return boost::locale::conv::utf_to_utf<char>(units.substr(1), boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    return Error{Cause::bad_input, "it starts like UTF-16, but is not"};
  }
}

Result<> read_up_to(std::size_t most_bytes, const std::filesystem::path& path,
                    const std::function<bool(std::string_view)>& on_block) {
  std::ifstream file;
  if (path != "-") file.open(path, std::ios::binary);
  std::istream& in = path == "-" ? std::cin : file;
  if (!in) return last_system_error();

  std::string buffer(std::size_t{64} * 1024, '\0');
  std::size_t bytes = 0;
  const auto next_block = [&] {
    const auto size = static_cast<std::size_t>(in.read(buffer.data(), std::ssize(buffer)).gcount());
    bytes += size;
    return std::string_view{buffer}.substr(0, bytes > most_bytes ? 0 : size);
  };
  std::string_view block = next_block();
  if (block.starts_with("\xFF\xFE") || block.starts_with("\xFE\xFF")) {
    std::string whole;
    for (; !block.empty(); block = next_block()) whole += block;
    const Result<std::string> text = from_utf16(whole);
    if (!text) return text.error();
    if (!text->empty()) on_block(text.value());
  } else if (block.substr(0, 2).find('\0') != std::string_view::npos) {
    return Error{Cause::bad_input, "it is not UTF-8, and as UTF-16 it would need a byte-order mark"};
  } else {
    if (block.starts_with("\xEF\xBB\xBF")) block.remove_prefix(3);
    while (!block.empty() && on_block(block)) block = next_block();
  }
  if (bytes > most_bytes)
    return Error{Cause::bad_input, "it is larger than " + std::to_string(most_bytes >> 20U) + " MiB"};
  return in.bad() ? last_system_error() : Result<>{};
}

}  // namespace

Result<> read_text(const std::filesystem::path& path, const std::function<bool(std::string_view)>& on_block) {
  return read_up_to(SIZE_MAX, path, on_block);
}

Result<std::string> read_small_text(const std::filesystem::path& path) {
  std::string text;
  const Result<> read = read_up_to(std::size_t{1} << 20U, path, [&](std::string_view block) {
    text += block;
    return true;
  });
  if (!read) return read.error();
  if (text.find('\0') != std::string::npos) return Error{Cause::bad_input, "it is not UTF-8 text"};
  return boost::replace_all_copy(boost::replace_all_copy(text, "\r\n", "\n"), "\r", "\n");
}

std::string read_settings(const std::filesystem::path& path) {
  Result<std::string> text = read_small_text(path == "-" ? "./-" : path);
  if (!text) throw std::invalid_argument{"cannot read " + path.string() + ": " + text.error().message};
  return std::move(text).value();
}

}  // namespace ifmap_v1
