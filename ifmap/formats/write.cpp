#include <ostream>
#include <stdexcept>

#include "ifmap/formats/writers.hpp"
#include "ifmap/output.hpp"

namespace ifmap_v1 {

db::Counts write(std::ostream& out, const Snapshot& snapshot, Format format, const Selector& selector) {
  if (format == Format::xml && snapshot.from_json)
    throw std::invalid_argument{"a JSON dump has lost its namespaces, so it cannot become XML"};
  if (format == Format::digest && !selector.is_everything())
    throw std::invalid_argument{"a digest is of the whole graph, so it takes no filter"};
  const db::View view = snapshot.graph.read();
  const auto write_counts = [&](db::Counts counts) {
    out << counts.nodes << " nodes, " << counts.properties << " properties, " << counts.links << " links\n";
    return counts;
  };
  if (format == Format::count && selector.is_everything()) return write_counts(view.counts());
  if (format == Format::digest) {
    out << digest_of(snapshot).to_string() << '\n';
    return view.counts();
  }

  const formats::Excerpt excerpt{view, selector};
  if (excerpt.lacks_the_centre_of(selector)) formats::refuse_unknown_centre(view, selector);
  const formats::Subject subject{snapshot, excerpt, !selector.is_everything()};
  const db::Counts counts = subject.is_filtered ? excerpt.counts() : view.counts();
  switch (format) {
    case Format::json: formats::write_json(out, subject); break;
    case Format::ndjson: formats::write_ndjson(out, subject); break;
    case Format::xml: formats::write_xml(out, subject); break;
    case Format::text: formats::write_text(out, subject); break;
    case Format::tree: formats::write_tree(out, subject); break;
    case Format::dot: formats::write_dot(out, subject); break;
    case Format::count: write_counts(counts); break;
    case Format::digest: break;
  }
  return counts;
}

}  // namespace ifmap_v1
