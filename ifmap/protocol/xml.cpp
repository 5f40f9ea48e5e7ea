#include "ifmap/protocol/xml.hpp"

#include <algorithm>
#include <array>

#include "ifmap/names.hpp"

namespace ifmap_v1::protocol {
namespace {

/// Every name is looked up among them.
constexpr std::size_t most_declarations = 256;

using EscapeTable = std::array<std::string_view, 256>;

constexpr EscapeTable escapes(bool in_attribute) {
  EscapeTable table{};
  table.fill("");
  table['&'] = "&amp;";
  table['<'] = "&lt;";
  table['>'] = "&gt;";
  table['\r'] = "&#13;";
  if (in_attribute) {
    table['"'] = "&quot;";
    table['\t'] = "&#9;";
    table['\n'] = "&#10;";
  }
  return table;
}

void append_escaped(std::string& out, std::string_view text, const EscapeTable& table) {
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view& escape = table.at(static_cast<unsigned char>(text[at]));
    if (escape.empty()) continue;
    out.append(text.substr(copied, at - copied)).append(escape);
    copied = at + 1;
  }
  out.append(text.substr(copied));
}

// White space in attributes is not normalised: irond writes a tab in a name as it is.
constexpr unsigned parse_options = pugi::parse_cdata | pugi::parse_escapes | pugi::parse_eol |
                                   pugi::parse_ws_pcdata | pugi::parse_fragment | pugi::parse_embed_pcdata;

pugi::xml_node root_of(const pugi::xml_document& document, const pugi::xml_parse_result& result) {
  if (!result) {
    throw Malformed{"broken XML: " + std::string{result.description()},
                    static_cast<std::size_t>(result.offset)};
  }
  pugi::xml_node root;
  for (const pugi::xml_node child : document.children()) {
    const bool is_element = child.type() == pugi::node_element;
    if (is_element && root.empty()) {
      root = child;
    } else if (is_element ||
               std::string_view{child.value()}.find_first_not_of(" \t\n") != std::string_view::npos) {
      throw Malformed{"there is more than one XML element, or text beside it", child};
    }
  }
  if (root.empty()) throw Malformed{"there is no XML element", 0};
  return root;
}

}  // namespace

pugi::xml_node parse_xml(pugi::xml_document& document, std::string_view text) {
  check_characters(text);
  return root_of(document,
                 document.load_buffer(text.data(), text.size(), parse_options, pugi::encoding_utf8));
}

pugi::xml_node parse_xml_in_place(pugi::xml_document& document, std::string& text) {
  check_characters(text);
  // With its terminator, because pugixml overwrites the last byte.
  return root_of(document, document.load_buffer_inplace(text.data(), text.size() + 1, parse_options,
                                                        pugi::encoding_utf8));
}

void append_text(std::string& out, std::string_view text) {
  static constexpr EscapeTable table = escapes(false);
  append_escaped(out, text, table);
}

void append_attribute_text(std::string& out, std::string_view text) {
  static constexpr EscapeTable table = escapes(true);
  append_escaped(out, text, table);
}

void append_attribute(std::string& out, std::string_view name, std::string_view value) {
  out.append(" ").append(name).append("=\"");
  append_attribute_text(out, value);
  out += '"';
}

const Section* section_at(std::string_view text) {
  static constexpr std::array<Section, 3> sections{{{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}}};
  for (const Section& section : sections) {
    if (text.starts_with(section.open)) return &section;
  }
  return nullptr;
}

Namespaces::Scope::Scope(Namespaces& namespaces, pugi::xml_node element) : Scope{namespaces} {
  for_each_attribute(element, [&](std::string_view name, std::string_view value) {
    namespaces.declare(name, value, element);
  });
}

bool Namespaces::declare(std::string_view attribute, std::string_view value, pugi::xml_node where) {
  constexpr std::string_view with_prefix = "xmlns:";
  if (attribute != "xmlns" && !attribute.starts_with(with_prefix)) return false;
  if (declared_.size() == most_declarations) throw Malformed{"too many namespaces are declared", where};
  declared_.push_back({attribute.substr(std::min(with_prefix.size(), attribute.size())), value});
  return true;
}

std::string_view Namespaces::uri(std::string_view prefix, pugi::xml_node where) const {
  const auto found = std::ranges::find(declared_.rbegin(), declared_.rend(), prefix, &Declaration::prefix);
  if (found != declared_.rend()) return found->uri;
  if (prefix.empty()) return {};
  // People cut items out of a reply, and leave the declaration behind on the envelope.
  if (prefix == "contrail") return contrail_namespace;
  throw Malformed{"the namespace prefix '" + std::string{prefix} + "' is not declared", where};
}

}  // namespace ifmap_v1::protocol
