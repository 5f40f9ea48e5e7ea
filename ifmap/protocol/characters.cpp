#include <algorithm>
#include <array>
#include <cstdint>

#include <boost/locale/utf.hpp>

#include "base/number.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::protocol {
namespace {

bool is_allowed(std::uint32_t code) {
  if (code < 0x20) return code == '\t' || code == '\n' || code == '\r';
  return boost::locale::utf::is_valid_codepoint(code) && code != 0xFFFE && code != 0xFFFF;
}

/// `rest` follows an ampersand.
bool is_reference(std::string_view rest) {
  constexpr std::size_t longest = 32;
  const std::size_t end = rest.substr(0, longest).find(';');
  if (end == std::string_view::npos) return false;
  const std::string_view name = rest.substr(0, end);
  if (!name.starts_with('#'))
    return name == "amp" || name == "lt" || name == "gt" || name == "quot" || name == "apos";
  const bool is_hex = name.starts_with("#x");
  return is_allowed(number_in<std::uint32_t>(name.substr(is_hex ? 2 : 1), is_hex ? 16 : 10).value_or(0));
}

/// Whether a place lies in a comment, CDATA or a processing instruction, where an ampersand is plain text.
/// Places are asked about in ascending order, so the text is walked once.
class Sections {
 public:
  explicit Sections(std::string_view text) : text_{text} {}

  bool contain(std::size_t place) {
    while (walked_ < place) {
      const std::size_t start = text_.find('<', walked_);
      if (start > place) return false;
      const Section* section = section_at(text_.substr(start));
      walked_ = section == nullptr ? start + 1 : text_.find(section->close, start + section->open.size());
    }
    return walked_ > place;
  }

 private:
  std::string_view text_;
  std::size_t walked_ = 0;
};

constexpr std::size_t block_size = 256;

/// Nearly all of a reply is lines of printable ASCII. This loop has no branch, so the compiler vectorises it.
bool is_plain_block(std::string_view block) {
  unsigned char special = 0;
  for (std::size_t at = 0; at < block_size; ++at) {
    const auto byte = static_cast<signed char>(block[at]);
    const auto mask = [](bool condition) { return static_cast<unsigned char>(condition ? 0xFF : 0); };
    special |= static_cast<unsigned char>((mask(byte < ' ') & mask(byte != '\n')) | mask(byte == '&'));
  }
  return special == 0;
}

}  // namespace

bool is_plain_name(std::string_view name) {
  if (name.empty() || (name.front() >= '-' && name.front() <= '9')) return false;
  if (ascii_name_bytes.has_all_of(name)) return true;
  for (std::string_view::const_iterator next = name.begin(); next != name.end();) {
    if (ascii_name_bytes.has(*next)) {
      ++next;
      continue;
    }
    // Beyond ASCII this is looser than XML, but keeps out what is no letter at all.
    const std::uint32_t code = boost::locale::utf::utf_traits<char>::decode(next, name.end());
    if (code < 0xb7 || (code >= 0x2010 && code < 0x2070) || !is_allowed(code)) return false;
  }
  return true;
}

void check_characters(std::string_view text) {
  Sections sections{text};
  for (std::size_t at = 0; at < text.size();) {
    if (text.size() - at >= block_size && is_plain_block(text.substr(at))) {
      at += block_size;
      continue;
    }
    for (const std::size_t end = std::min(at + block_size, text.size()); at < end;) {
      if (static_cast<signed char>(text[at]) >= ' ' && text[at] != '&') {
        ++at;
        continue;
      }
      const std::string_view rest = text.substr(at);
      std::string_view::const_iterator next = rest.begin();
      const std::uint32_t code = boost::locale::utf::utf_traits<char>::decode(next, rest.end());
      if (!is_allowed(code)) {
        throw Malformed{
            code < 0x20 ? "a control character, which XML does not allow" : "the text is not UTF-8", at};
      }
      if (code == '&' && !is_reference(rest.substr(1)) && !sections.contain(at)) {
        throw Malformed{"an '&' that starts no valid XML reference", at};
      }
      at += static_cast<std::size_t>(next - rest.begin());
    }
  }
}

}  // namespace ifmap_v1::protocol
