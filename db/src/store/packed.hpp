#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "ifmap/db/value.hpp"

namespace ifmap_v1::db {

// A value is stored *packed*, as one string, so that comparing two is comparing two strings.

/// Returns a view of `value` or of `buffer`.
std::string_view pack(const Value& value, std::string& buffer);
/// Moves the attributes out of `value.content`, which holds a packed value.
void unpack_in_place(Value& value);
/// Its attributes and its content.
std::pair<std::string_view, std::string_view> halves_of(std::string_view packed);

/// Most of a value is tags, and values of one kind have the same. So the tags are stored once, apart from the
/// texts between them. With `_` for a byte that XML cannot contain:
///
///     <a>1</a><b>23</b>   is   <a>_</a><b>_</b>   and   1<23<
struct Parts {
  std::string markup;
  std::string texts;
};

/// False if the value has too little markup for that to pay.
bool take_apart(std::string_view packed, Parts& parts);
void append_joined(std::string& out, std::string_view markup, std::string_view texts);
bool equals_joined(std::string_view packed, std::string_view markup, std::string_view texts);

}  // namespace ifmap_v1::db
