#include <ostream>

#include "ifmap/output.hpp"
#include "ifmap/src/dump/xml_file.hpp"
#include "ifmap/src/protocol/marker_item.hpp"
#include "ifmap/src/protocol/metadata.hpp"

namespace ifmap {

void write_xml(std::ostream& out, const Snapshot& snapshot) {
  dump::write_xml(out, snapshot.graph.read(), snapshot.root, snapshot.marker);
}

void dump::write_xml(std::ostream& out, const db::View& view, const db::NodeId& root,
                     const std::optional<Marker>& marker) {
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      << "<env:Envelope xmlns:env=\"" << protocol::soap_namespace << "\" xmlns:ifmap=\""
      << protocol::ifmap_namespace
      << "\">\n<env:Body><ifmap:response><pollResult><searchResult name=\"root\">\n";

  std::string line;
  const auto write = [&](const db::Item& item) {
    protocol::append_item(line.assign("<resultItem>"), item);
    out << line << "</resultItem>\n";
  };
  view.for_each_item(write);
  if (marker) write(protocol::marker_item(*marker, root));

  out << "</searchResult></pollResult></ifmap:response></env:Body></env:Envelope>\n";
}

}  // namespace ifmap
