#include <ostream>

#include "base/escape.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/formats/writers.hpp"

namespace ifmap_v1::formats {

std::string label(NodeOrder node) { return visible(node.first) + ":" + visible(node.second); }

void write_text(std::ostream& out, const Subject& subject) {
  for (const db::Node node : subject.excerpt.nodes) {
    const std::string name = label(order_of(node));
    const std::vector<db::Metadata> properties = node.properties();
    if (properties.empty()) out << "node\t" << name << '\n';
    for (const db::Metadata& property : properties)
      out << "node\t" << name << '\t' << visible(property.name) << '\t' << summary(std::span{&property, 1})
          << '\n';
  }
  for (const db::Link link : subject.excerpt.links) {
    const auto [one, other] = link.ends();
    for (const db::Metadata& data : link.data()) {
      out << "link\t" << label(order_of(one)) << '\t' << visible(link.type()) << '\t'
          << label(order_of(other));
      if (!data.value.empty()) out << '\t' << summary(std::span{&data, 1});
      out << '\n';
    }
  }
}

}  // namespace ifmap_v1::formats
