#include <ostream>

#include "ifmap/formats/json.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/formats/writers.hpp"

namespace ifmap_v1::formats {
namespace {

/// What a dump says of itself.
boost::json::object origin_of(const Subject& subject) {
  const Snapshot& snapshot = subject.snapshot;
  boost::json::object origin{{"server", or_null(snapshot.server)},
                             {"complete", snapshot.complete && !subject.is_filtered},
                             {"marker", marker_json(subject.is_filtered ? std::nullopt : snapshot.marker)}};
  if (subject.is_filtered) origin["filtered"] = true;
  return origin;
}

void append_json(std::string& out, db::Node node) { append_node_json(out, node); }
void append_json(std::string& out, db::Link link) { append_link_json(out, link); }

/// One element a line, so that line-based tools such as diff and grep work on a dump.
void write_array(std::ostream& out, const auto& elements) {
  std::string line = "\n";
  out << '[';
  for (const auto element : elements) {
    append_json(line, element);
    out << line;
    line = ",\n";
  }
  out << (elements.empty() ? "]" : "\n]");
}

void write_lines(std::ostream& out, std::string_view opening, const auto& elements) {
  std::string line;
  for (const auto element : elements) {
    append_json(line = opening, element);
    out << line.append("}\n");
  }
}

}  // namespace

void write_json(std::ostream& out, const Subject& subject) {
  std::string origin = serialise(origin_of(subject));
  origin.pop_back();  // The object goes on.
  out << origin;
  write_array(out << ",\n\"nodes\":", subject.excerpt.nodes);
  write_array(out << ",\n\"links\":", subject.excerpt.links);
  out << "}\n";
}

void write_ndjson(std::ostream& out, const Subject& subject) {
  write_lines(out, R"({"node":)", subject.excerpt.nodes);
  write_lines(out, R"({"link":)", subject.excerpt.links);
  // Last, so that a dump which has been cut short does not claim to be complete.
  boost::json::object origin = origin_of(subject);
  origin["lines"] = subject.excerpt.nodes.size() + subject.excerpt.links.size();
  out << serialise(origin) << '\n';
}

}  // namespace ifmap_v1::formats
