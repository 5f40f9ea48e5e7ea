#include "ifmap/relay/src/results.hpp"

#include "ifmap/relay/src/markup.hpp"

namespace ifmap_v1::relay {

void Results::measure() {
  ResultsReader reader{*this};
  std::string piece;
  size = 0;
  while (reader.read(piece)) {
    size += piece.size();
    piece.clear();
  }
  const bool is_one_piece = size == 0;
  size += piece.size();
  if (is_one_piece) sections = {{std::move(piece)}};
}

std::shared_ptr<const Results> as_results(std::string xml) {
  const std::size_t size = xml.size();
  return std::make_shared<const Results>(Results{.sections = {{std::move(xml)}}, .size = size});
}

bool ResultsReader::read(std::string& out) {
  for (; section_ < results_->sections.size(); ++section_) {
    const Section& section = results_->sections[section_];
    if (row_ == 0) out += section.opening;
    while (row_ < section.nodes.size() + section.items.size()) {
      append_row(out, section, row_++);
      if (out.size() >= piece_size) return true;
    }
    out += section.closing;
    row_ = 0;
  }
  return false;
}

void ResultsReader::append_row(std::string& out, const Section& section, std::size_t row) {
  const db::Pinned& graph = section.graph.value();
  if (row < section.nodes.size()) {
    ends_.peer.reset();
    graph.read_node(section.nodes[row], ends_.node);
    graph.read_properties(section.nodes[row], values_);
  } else {
    const db::Pinned::Place item = section.items[row - section.nodes.size()];
    graph.read_ends(item, ends_);
    if (section.except) {
      values_ = graph.values_beyond(*section.except, item);
    } else {
      graph.read_values(item, values_);
    }
  }
  std::erase_if(values_, [this](const db::Metadata& value) {
    return !results_->report.passes(value.name, value.xml_namespace);
  });
  append_result_item(out, ends_, values_, results_->stamp);
}

}  // namespace ifmap_v1::relay
