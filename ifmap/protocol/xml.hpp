#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

#include "base/byte_set.hpp"
#include "ifmap/protocol/malformed.hpp"

namespace ifmap_v1::protocol {

inline constexpr const char* soap_namespace = "http://www.w3.org/2003/05/soap-envelope";
inline constexpr const char* ifmap_namespace = "http://www.trustedcomputinggroup.org/2010/IFMAP/2";

/// Parses `text` into `document` and returns its only element. Throws Malformed, also for what pugixml alone
/// would let through: invalid UTF-8, control characters, unknown entities, a second root.
/// Text that comes first in an element is the element's own value(), which saves a node.
pugi::xml_node parse_xml(pugi::xml_document& document, std::string_view text);

/// The same without a copy. It spoils `text`, which must outlive the use of `document`.
pugi::xml_node parse_xml_in_place(pugi::xml_document& document, std::string& text);

/// Throws Malformed unless every character and reference in `text` is allowed in XML.
void check_characters(std::string_view text);

void append_text(std::string& out, std::string_view text);
void append_attribute_text(std::string& out, std::string_view text);
/// Appends ` name="value"`.
void append_attribute(std::string& out, std::string_view name, std::string_view value);

/// A comment, CDATA or a processing instruction: inside one, markup is plain text.
struct Section {
  std::string_view open;
  std::string_view close;
};

/// The section that `text` starts with, or null.
const Section* section_at(std::string_view text);

struct QualifiedName {
  std::string_view prefix;
  std::string_view local;
};

inline QualifiedName split_name(std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos) return {{}, name};
  return {name.substr(0, colon), name.substr(colon + 1)};
}

inline constexpr ByteSet ascii_name_bytes{
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"};

/// Whether `name` can stand, without a prefix, as the name of an element or an attribute.
bool is_plain_name(std::string_view name);

inline std::string_view local_name(pugi::xml_node element) { return split_name(element.name()).local; }

inline bool is_declaration(QualifiedName attribute) {
  return attribute.prefix == "xmlns" || (attribute.prefix.empty() && attribute.local == "xmlns");
}

template <class Visit>
void for_each_element(pugi::xml_node parent, Visit visit) {
  pugi::xml_node child = parent.first_child();
  for (pugi::xml_node_type type = child.type(); type != pugi::node_null;
       type = (child = child.next_sibling()).type()) {
    if (type == pugi::node_element) visit(child);
  }
}

/// `visit` gets the name and the value. Every call into pugixml shows in a profile, and an attribute that is
/// not there has an empty name, so that is what ends the loop.
template <class Visit>
void for_each_attribute(pugi::xml_node element, Visit visit) {
  pugi::xml_attribute attribute = element.first_attribute();
  for (const char* name = attribute.name(); *name != '\0';
       name = (attribute = attribute.next_attribute()).name())
    visit(std::string_view{name}, std::string_view{attribute.value()});
}

/// The namespace declarations in force at a place in a document. pugixml knows only prefixes.
class Namespaces {
 public:
  /// Keeps an element's declarations in force while it lives.
  class Scope {
   public:
    Scope(Namespaces& namespaces, pugi::xml_node element);
    /// For a caller that goes through the attributes anyway, and calls declare().
    explicit Scope(Namespaces& namespaces)
        : namespaces_{&namespaces}, outer_size_{namespaces.declared_.size()} {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { namespaces_->declared_.resize(outer_size_); }

   private:
    Namespaces* namespaces_;
    std::size_t outer_size_;
  };

  /// Returns false if the attribute is no declaration.
  bool declare(std::string_view attribute, std::string_view value, pugi::xml_node where);

  /// The empty prefix gives the default namespace. Throws Malformed for an undeclared one.
  [[nodiscard]] std::string_view uri(std::string_view prefix, pugi::xml_node where) const;

 private:
  struct Declaration {
    std::string_view prefix;
    std::string_view uri;
  };
  std::vector<Declaration> declared_;
};

}  // namespace ifmap_v1::protocol
