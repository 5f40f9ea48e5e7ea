#include <ostream>

#include "ifmap/output.hpp"
#include "ifmap/src/protocol/marker_item.hpp"
#include "ifmap/src/protocol/metadata.hpp"

namespace ifmap {

void write_xml(std::ostream& out, const Snapshot& snapshot) {
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      << "<env:Envelope xmlns:env=\"" << protocol::soap_namespace << "\" xmlns:ifmap=\""
      << protocol::ifmap_namespace
      << "\">\n<env:Body><ifmap:response><pollResult><searchResult name=\"root\">\n";

  std::string line;
  const auto write = [&](const db::Item& item) {
    protocol::append_item(line.assign("<resultItem>"), item);
    out << line << "</resultItem>\n";
  };
  snapshot.graph.read().for_each_item(write);
  if (snapshot.marker) write(protocol::marker_item(*snapshot.marker, snapshot.root));

  out << "</searchResult></pollResult></ifmap:response></env:Body></env:Envelope>\n";
}

}  // namespace ifmap
