#include <ostream>

#include "base/escape.hpp"
#include "ifmap/formats/writers.hpp"
#include "ifmap/formats/xml_file.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::formats {
namespace {

using VisitItem = std::function<void(const db::Item&)>;

void write_poll_result(std::ostream& out, const std::function<void(const VisitItem&)>& for_each_item,
                       const std::optional<db::Item>& marker) {
  out << xml_start();
  std::string xml;
  std::string line;
  const auto write_item = [&](const db::Item& item) {
    protocol::append_item(xml.erase(), item);
    append_with_references(line = "<resultItem>", xml);
    out << line.append("</resultItem>\n");
  };
  for_each_item(write_item);
  if (marker) write_item(*marker);
  out << xml_end << '\n';
}

std::optional<db::Item> marker_of(const Subject& subject) {
  // With a marker, a part of a graph would be published and believed as if it were the whole.
  if (subject.is_filtered) return std::nullopt;
  const Snapshot& snapshot = subject.snapshot;
  if (snapshot.marker) return protocol::marker_item(*snapshot.marker, snapshot.root);
  if (snapshot.ground == to_string(Ground::truth))
    return protocol::proof_item(digest_of(snapshot), snapshot.root);
  return std::nullopt;
}

}  // namespace

std::string xml_start() {
  return std::string{"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<env:Envelope xmlns:env=\""} +
         protocol::soap_namespace + "\" xmlns:ifmap=\"" + protocol::ifmap_namespace +
         "\">\n<env:Body><ifmap:response><pollResult><searchResult name=\"root\">\n";
}

void write_xml(std::ostream& out, const Subject& subject) {
  const auto for_each_item = [&](const VisitItem& visit) {
    for (const db::Node node : subject.excerpt.nodes) {
      for (db::Metadata& property : node.properties()) visit({node.id(), std::nullopt, std::move(property)});
    }
    for (const db::Link link : subject.excerpt.links) {
      const auto [one, other] = link.ends();
      for (db::Metadata& data : link.data()) visit({one.id(), other.id(), std::move(data)});
    }
  };
  write_poll_result(out, for_each_item, marker_of(subject));
}

void write_xml(std::ostream& out, const db::View& view, const db::NodeId& root,
               const std::optional<Marker>& marker) {
  write_poll_result(
      out, [&](const VisitItem& visit) { view.for_each_item(visit); },
      marker ? std::optional{protocol::marker_item(*marker, root)} : std::nullopt);
}

}  // namespace ifmap_v1::formats
