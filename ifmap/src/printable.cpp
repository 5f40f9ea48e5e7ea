#include "ifmap/src/printable.hpp"

#include <boost/locale/utf.hpp>

namespace ifmap {

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 400;
  constexpr std::string_view hex = "0123456789abcdef";
  namespace utf = boost::locale::utf;
  std::string out;
  for (std::string_view::const_iterator next = text.begin(); next != text.end();) {
    if (out.size() >= longest) return out + "...";
    const std::string_view::const_iterator start = next;
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    if (utf::is_valid_codepoint(code) && !is_control) {
      out.append(start, next);
      continue;
    }
    for (const char character : std::string_view{start, next}) {
      const auto byte = static_cast<unsigned char>(character);
      out += {'\\', 'x', hex[byte / 16U], hex[byte % 16U]};
    }
  }
  return out;
}

}  // namespace ifmap
