#include <ostream>

#include "base/escape.hpp"
#include "ifmap/formats/writers.hpp"

namespace ifmap_v1::formats {
namespace {

/// For between double quotes. In a label Graphviz gives a meaning to backslashes and to HTML's entities.
std::string for_dot(std::string_view text) {
  std::string out;
  for (const char character : text) {
    if (character == '"' || character == '\\') out += '\\';
    out += character;
    if (character == '&') out += "amp;";
  }
  return out;
}

std::string dot_id(db::Node node) { return '"' + for_dot(label(order_of(node))) + '"'; }

}  // namespace

void write_dot(std::ostream& out, const Subject& subject) {
  out << "graph ifmap {\n  rankdir=LR; node [shape=box]; edge [fontsize=10];\n";
  for (const db::Node node : subject.excerpt.nodes)
    out << "  " << dot_id(node) << " [label=\"" << for_dot(printable(node.type())) << "\\n"
        << for_dot(printable(node.name())) << "\"];\n";
  for (const db::Node centre : subject.excerpt.centres) out << "  " << dot_id(centre) << " [style=bold];\n";
  for (const db::Link link : subject.excerpt.links) {
    const auto [one, other] = link.ends();
    out << "  " << dot_id(one) << " -- " << dot_id(other) << " [label=\"" << for_dot(printable(link.type()))
        << "\"];\n";
  }
  out << "}\n";
}

}  // namespace ifmap_v1::formats
