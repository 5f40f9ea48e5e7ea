#pragma once

#include <string>
#include <string_view>

// Text from a server or a file stays text. None of these lets through a character that a terminal acts on, or
// one that changes the direction of the text around it.
namespace ifmap_v1 {

/// For one line of a log or a terminal: such characters are spelled out as `\x1b`, and a very long text is
/// cut short.
std::string printable(std::string_view text);

/// For output that people read: as printable(), but whole, and with backslashes doubled so that it is
/// unambiguous.
std::string visible(std::string_view text);

/// With its quotes.
void append_json_string(std::string& out, std::string_view text);

/// For finished JSON, in which such characters can stand only inside strings.
std::string with_json_escapes(std::string_view json);

/// For finished XML, in which such characters can stand only where a reference means the same.
void append_with_references(std::string& out, std::string_view xml);

}  // namespace ifmap_v1
