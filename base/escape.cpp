#include "base/escape.hpp"

#include <algorithm>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include "base/byte_set.hpp"

namespace ifmap_v1 {
namespace {

namespace utf = boost::locale::utf;

struct Character {
  utf::code_point code;
  std::string_view bytes;

  [[nodiscard]] bool is_valid() const { return utf::is_valid_codepoint(code); }
  [[nodiscard]] bool is_harmless() const {
    const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    const bool steers_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return is_valid() && !is_control && !steers_text;
  }
};

constexpr auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };

/// Nearly every text is, and without a branch for each byte that is found out much sooner.
bool is_all_plain(std::string_view text) {
  static constexpr ByteSet plain = ByteSet::where(is_plain);
  return plain.has_all_of(text);
}

/// Copies plain ASCII, and has `spell` append every other character, and quotes and backslashes.
template <class Spell>
void append_spelled(std::string& out, std::string_view text, Spell spell) {
  if (is_all_plain(text)) {
    out += text;
    return;
  }
  for (std::string_view::const_iterator next = text.begin();;) {
    const std::string_view::const_iterator special = std::find_if_not(next, text.end(), is_plain);
    out.append(std::string_view{next, special});
    if (special == text.end()) return;
    next = special;
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    // The decoder has also taken the byte that broke the sequence, which may be a quote.
    if (!utf::is_valid_codepoint(code)) next = special + 1;
    spell(Character{code, {special, next}});
  }
}

std::string spelled_out(std::string_view text, std::string_view backslash) {
  std::string out;
  append_spelled(out, text, [&](Character character) {
    if (character.is_harmless()) {
      out += character.code == '\\' ? backslash : character.bytes;
    } else {
      for (const char byte : character.bytes)
        out += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  });
  return out;
}

std::string in_json(Character character) {
  if (character.code == '\n') return "\\n";
  if (character.code == '\t') return "\\t";
  if (character.code == '"' || character.code == '\\') return fmt::format("\\{}", character.bytes);
  if (character.is_harmless()) return std::string{character.bytes};
  return fmt::format("\\u{:04x}", character.is_valid() ? character.code : 0xfffd);
}

}  // namespace

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 400;
  if (text.size() <= longest) return spelled_out(text, "\\");
  std::size_t cut = longest;
  while (cut > longest - 3 && utf::utf_traits<char>::is_trail(text[cut])) --cut;
  return spelled_out(text.substr(0, cut), "\\") + "...";
}

std::string visible(std::string_view text) { return spelled_out(text, "\\\\"); }

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  append_spelled(out, text, [&](Character character) { out += in_json(character); });
  out += '"';
}

std::string with_json_escapes(std::string_view json) {
  std::string out;
  append_spelled(out, json, [&](Character character) {
    if (character.is_harmless()) {
      out += character.bytes;
    } else {
      out += in_json(character);
    }
  });
  return out;
}

void append_with_references(std::string& out, std::string_view xml) {
  append_spelled(out, xml, [&](Character character) {
    if (character.is_harmless() || !character.is_valid()) {
      out += character.bytes;
    } else {
      out += fmt::format("&#{};", character.code);
    }
  });
}

}  // namespace ifmap_v1
