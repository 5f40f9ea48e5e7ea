#include "base/text_file.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <regex>
#include <stdexcept>
#include <system_error>

#include <boost/endian/conversion.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <pugixml.hpp>

namespace ifmap_v1 {
namespace {

Error last_system_error() { return {Cause::bad_input, std::generic_category().message(errno)}; }

/// pugixml tells it from the first four bytes, whether or not they are XML.
pugi::xml_encoding encoding_of(std::string_view bytes) {
  const std::string start = std::string{bytes.substr(0, 4)} + "    ";
  return pugi::xml_document{}.load_buffer(start.data(), 4).encoding;
}

/// Not with iconv, which in a static build would load the host's modules.
template <class Unit>
Result<std::string> decoded(std::string_view bytes, std::endian order) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  bytes.copy(reinterpret_cast<char*>(units.data()), units.size() * sizeof(Unit));
  if (order != std::endian::native) std::ranges::for_each(units, boost::endian::endian_reverse_inplace<Unit>);
  const Error broken{Cause::bad_input,
                     fmt::format("it starts as UTF-{}{}, but cannot be read as that", 8 * sizeof(Unit),
                                 order == std::endian::big ? "BE" : "LE")};
  if (bytes.size() % sizeof(Unit) != 0) return broken;
  try {
    return boost::locale::conv::utf_to_utf<char>(units, boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    return broken;
  }
}

Result<std::string> decoded(std::string_view bytes, pugi::xml_encoding encoding) {
  const bool is_big = encoding == pugi::encoding_utf16_be || encoding == pugi::encoding_utf32_be;
  const bool is_utf16 = encoding == pugi::encoding_utf16_be || encoding == pugi::encoding_utf16_le;
  return (is_utf16 ? decoded<char16_t> : decoded<char32_t>)(bytes,
                                                            is_big ? std::endian::big : std::endian::little);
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
  Result<std::string> converted;
  if (const pugi::xml_encoding encoding = encoding_of(block); encoding != pugi::encoding_utf8) {
    std::string whole;
    for (; !block.empty(); block = next_block()) whole += block;
    converted = decoded(whole, encoding);
    if (!converted) return converted.error();
    block = converted.value();
  }
  if (block.starts_with("\uFEFF")) block.remove_prefix(3);
  if (block.substr(0, 2).find('\0') != std::string_view::npos)
    return Error{Cause::bad_input, "it is not UTF-8, and as UTF-16 it would need a byte-order mark"};
  while (!block.empty() && on_block(block)) block = next_block();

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
  return std::regex_replace(text, std::regex{"\r\n?"}, "\n");
}

std::string read_settings(const std::filesystem::path& path) {
  Result<std::string> text = read_small_text(path == "-" ? "./-" : path);
  if (!text) throw std::invalid_argument{"cannot read " + path.string() + ": " + text.error().message};
  return std::move(text).value();
}

}  // namespace ifmap_v1
