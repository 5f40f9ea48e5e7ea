#include "ifmap/introspection/search.hpp"

#include <algorithm>
#include <locale>

#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "ifmap/introspection/refusal.hpp"

namespace ifmap_v1::introspection {
namespace {

/// Fewer digits would find nodes by chance.
constexpr std::size_t shortest_uuid_prefix = 4;

std::string in_lower_case(std::string_view text) {
  static const std::locale unicode{"C.UTF-8"};
  std::wstring wide = boost::locale::conv::utf_to_utf<wchar_t>(std::string{text});
  for (wchar_t& letter : wide) letter = std::tolower(std::toupper(letter, unicode), unicode);
  return boost::locale::conv::utf_to_utf<char>(wide);
}

std::string_view checked(std::string_view text) {
  if (boost::locale::conv::utf_to_utf<char>(std::string{text}) == text) return text;
  throw Refusal{400, "a search must be in UTF-8"};
}

}  // namespace

Search::Search(std::string_view text)
    : text_{boost::trim_copy(std::string{folded(checked(text))})},
      may_begin_a_uuid_{text_.size() >= shortest_uuid_prefix &&
                        text_.find_first_not_of("0123456789abcdef-") == std::string::npos} {}

std::string_view Search::folded(std::string_view text) const {
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte > 0x7f; }))
    return buffer_ = in_lower_case(text);
  for (char& letter : buffer_.assign(text)) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return buffer_;
}

bool Search::is_in(std::string_view text) const {
  return empty() || folded(text).find(text_) != std::string_view::npos;
}

bool Search::finds(std::string_view type, std::string_view name) const {
  if (is_in(name)) return true;
  const std::string_view whole = text_;
  const std::size_t colon = whole.find(':');
  return colon == type.size() && folded(type) == whole.substr(0, colon) &&
         folded(name).find(whole.substr(colon + 1)) != std::string_view::npos;
}

bool Search::begins(std::optional<db::Uuid> uuid) const {
  return uuid && uuid->to_string().starts_with(text_);
}

}  // namespace ifmap_v1::introspection
