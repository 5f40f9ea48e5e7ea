#include <ostream>
#include <stdexcept>

#include "ifmap/output.hpp"
#include "ifmap/src/dump/writers.hpp"

namespace ifmap {

db::Counts write(std::ostream& out, const Snapshot& snapshot, Format format, const Selector& selector) {
  if (format == Format::xml && snapshot.from_json)
    throw std::invalid_argument{"a JSON dump has lost its namespaces, so it cannot become XML"};
  const db::View view = snapshot.graph.read();
  const auto write_counts = [&](db::Counts counts) {
    out << counts.nodes << " nodes, " << counts.properties << " properties, " << counts.links << " links\n";
    return counts;
  };
  if (format == Format::count && selector.is_everything()) return write_counts(view.counts());

  const dump::Excerpt excerpt{view, selector};
  if (!selector.around.empty() && excerpt.centres.empty()) dump::refuse_unknown_centre(selector);
  const dump::Subject subject{snapshot, excerpt, !selector.is_everything()};
  const db::Counts counts = subject.is_filtered ? excerpt.counts() : view.counts();
  switch (format) {
    case Format::json: dump::write_json(out, subject); break;
    case Format::ndjson: dump::write_ndjson(out, subject); break;
    case Format::xml: dump::write_xml(out, subject); break;
    case Format::text: dump::write_text(out, subject); break;
    case Format::tree: dump::write_tree(out, subject); break;
    case Format::dot: dump::write_dot(out, subject); break;
    case Format::count: write_counts(counts);
  }
  return counts;
}

}  // namespace ifmap
