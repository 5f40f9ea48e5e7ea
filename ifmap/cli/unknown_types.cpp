#include "ifmap/cli/unknown_types.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "base/escape.hpp"

namespace ifmap_v1::cli {
namespace {

/// How many letters must be added, dropped or replaced to make one text of the other.
std::size_t edit_distance(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t by_replacing = diagonal + (letter == other[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({by_replacing, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

/// A slip of a letter or two comes first, and then a name that has the text in it, as people leave words out.
const std::string& nearest(const std::string& given, const std::set<std::string>& names) {
  const std::string text = boost::to_lower_copy(given);
  return *std::ranges::min_element(names, {}, [&](const std::string& name) {
    const std::size_t distance = edit_distance(text, name);
    return std::pair{distance > 2 && name.find(text) == std::string::npos, distance};
  });
}

}  // namespace

std::string unknown_types(const Selector& selector, const std::vector<const db::Graph*>& graphs) {
  if (selector.types.empty()) return {};
  std::set<std::string> known;
  for (const db::Graph* graph : graphs) {
    const auto counts = graph->read().counts_by_type();
    for (const auto& [type, count] : counts.nodes) known.insert(type);
    for (const auto& [type, count] : counts.links) known.insert(type);
  }
  std::string complaint;
  for (const std::string& type : selector.types) {
    if (known.contains(type)) continue;
    complaint +=
        fmt::format("{}no node or link has the type '{}'", complaint.empty() ? "" : "; ", printable(type));
    if (!known.empty()) complaint += fmt::format(" (the nearest is '{}')", printable(nearest(type, known)));
  }
  return complaint;
}

}  // namespace ifmap_v1::cli
