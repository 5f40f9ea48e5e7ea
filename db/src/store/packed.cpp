#include "db/src/store/packed.hpp"

#include <algorithm>

namespace ifmap_v1::db {
namespace {

constexpr char end_of_attributes = '\1';
constexpr char place_of_text = '\2';
constexpr char end_of_text = '<';
constexpr std::size_t least_markup = 16;

/// Takes what stands before the first `end` off `text`, and the `end` with it.
std::string_view take_until(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

/// The length of the run of tags that `packed` starts with.
std::size_t length_of_tags(std::string_view packed) {
  std::size_t end = packed.find('>');
  while (end < packed.size() - 1 && packed[end + 1] == '<') end = packed.find('>', end + 1);
  return std::min(end, packed.size() - 1) + 1;
}

/// Whether `goes_on` has returned true for each piece.
template <class Visit>
bool all_pieces(std::string_view markup, std::string_view texts, Visit goes_on) {
  while (!markup.empty()) {
    if (!goes_on(take_until(markup, place_of_text)) || !goes_on(take_until(texts, end_of_text))) return false;
  }
  return true;
}

}  // namespace

std::string_view pack(const Value& value, std::string& buffer) {
  if (value.attributes.empty()) return value.content;
  buffer = value.attributes;
  buffer += end_of_attributes;
  buffer += value.content;
  return buffer;
}

void unpack_in_place(Value& value) {
  const auto [attributes, content] = halves_of(value.content);
  value.attributes = attributes;
  value.content.erase(0, value.content.size() - content.size());
}

std::pair<std::string_view, std::string_view> halves_of(std::string_view packed) {
  const std::size_t end = packed.find(end_of_attributes);
  if (end == std::string_view::npos) return {{}, packed};
  return {packed.substr(0, end), packed.substr(end + 1)};
}

bool take_apart(std::string_view packed, Parts& parts) {
  if (packed.size() < least_markup || packed.find(place_of_text) != std::string_view::npos) return false;
  parts.markup.clear();
  parts.texts.clear();
  while (!packed.empty()) {
    const bool is_at_a_tag = packed.front() == '<';
    const std::string_view piece = packed.substr(0, is_at_a_tag ? length_of_tags(packed) : packed.find('<'));
    packed.remove_prefix(piece.size());
    if (is_at_a_tag) {
      parts.markup += piece;
    } else {
      parts.markup += place_of_text;
      parts.texts += piece;
      parts.texts += end_of_text;
    }
  }
  return parts.markup.size() >= least_markup;
}

void append_joined(std::string& out, std::string_view markup, std::string_view texts) {
  out.reserve(out.size() + markup.size() + texts.size());
  all_pieces(markup, texts, [&](std::string_view piece) {
    out += piece;
    return true;
  });
}

bool equals_joined(std::string_view packed, std::string_view markup, std::string_view texts) {
  const auto comes_next = [&](std::string_view piece) {
    if (!packed.starts_with(piece)) return false;
    packed.remove_prefix(piece.size());
    return true;
  };
  return all_pieces(markup, texts, comes_next) && packed.empty();
}

}  // namespace ifmap_v1::db
