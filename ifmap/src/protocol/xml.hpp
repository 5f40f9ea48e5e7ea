#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

#include "ifmap/src/protocol/malformed.hpp"

namespace ifmap::protocol {

inline constexpr const char* soap_namespace = "http://www.w3.org/2003/05/soap-envelope";
inline constexpr const char* ifmap_namespace = "http://www.trustedcomputinggroup.org/2010/IFMAP/2";

/// Parses `text` into `document` and returns its only element. Throws Malformed, also for what pugixml alone
/// would let through: invalid UTF-8, control characters, unknown entities, a second root.
pugi::xml_node parse_xml(pugi::xml_document& document, std::string_view text);

/// Throws Malformed unless every character and reference in `text` is allowed in XML.
void check_characters(std::string_view text);

void append_text(std::string& out, std::string_view text);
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

/// Whether `name` can stand, without a prefix, as the name of an element or an attribute.
bool is_plain_name(std::string_view name);

inline std::string_view local_name(pugi::xml_node element) { return split_name(element.name()).local; }

inline bool is_declaration(QualifiedName attribute) {
  return attribute.prefix == "xmlns" || (attribute.prefix.empty() && attribute.local == "xmlns");
}

template <class Visit>
void for_each_element(pugi::xml_node parent, Visit visit) {
  for (pugi::xml_node child = parent.first_child(); !child.empty(); child = child.next_sibling()) {
    if (child.type() == pugi::node_element) visit(child);
  }
}

/// The namespace declarations in force at a place in a document. pugixml knows only prefixes.
class Namespaces {
 public:
  /// Keeps an element's declarations in force while it lives.
  class Scope {
   public:
    Scope(Namespaces& namespaces, pugi::xml_node element);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { namespaces_->declared_.resize(outer_size_); }

   private:
    Namespaces* namespaces_;
    std::size_t outer_size_;
  };

  /// The empty prefix gives the default namespace. Throws Malformed for an undeclared one.
  [[nodiscard]] std::string_view uri(std::string_view prefix, pugi::xml_node where) const;

 private:
  struct Declaration {
    std::string_view prefix;
    std::string_view uri;
  };
  std::vector<Declaration> declared_;
};

}  // namespace ifmap::protocol
