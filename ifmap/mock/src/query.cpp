#include "ifmap/mock/src/query.hpp"

#include <cstdint>
#include <limits>
#include <sstream>

#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::mock {

Filter read_filter(pugi::xml_node element, const char* attribute, const protocol::Namespaces& namespaces) {
  const pugi::xml_attribute text = element.attribute(attribute);
  if (text.empty()) return {};
  std::set<MetadataName> names;
  std::string listed = text.value();
  std::optional<std::string> publisher;
  constexpr std::string_view predicate = R"([@ifmap-publisher-id=")";
  const std::size_t start = listed.find(predicate);
  const bool is_of_one_name = start != std::string::npos && listed.find(' ') > start;
  if (protocol::local_name(element) == "delete" && is_of_one_name && listed.ends_with("\"]")) {
    listed.resize(listed.size() - 2);
    publisher = listed.substr(std::min(start + predicate.size(), listed.size()));
    listed.resize(start);
  }
  std::istringstream words{listed};
  bool expects_name = true;
  for (std::string word; words >> word; expects_name = !expects_name) {
    if (expects_name ? word.find_first_of("[]()@=") != std::string::npos : word != "or") {
      throw Refusal{"Failure", "the mock understands only filters of the form 'a:b or c:d'"};
    }
    if (!expects_name) continue;
    const protocol::QualifiedName name = protocol::split_name(word);
    names.insert({std::string{name.local}, std::string{namespaces.uri(name.prefix, element)}});
  }
  return {std::move(names), std::move(publisher)};
}

Search read_search(pugi::xml_node element, const protocol::Namespaces& namespaces) {
  if (!element.attribute("terminal-identifier-type").empty()) {
    throw Refusal{"Failure", "the mock does not support terminal-identifier-type"};
  }
  db::Item ends;
  protocol::read_ends(element, ends);
  return {.start = ends.node,
          .max_depth = read_size(element, "max-depth", 0),
          .max_size = read_size(element, "max-size", 100'000),
          .follow = read_filter(element, "match-links", namespaces),
          .report = read_filter(element, "result-filter", namespaces)};
}

std::size_t read_size(pugi::xml_node element, const char* attribute, std::size_t fallback) {
  const std::size_t size = element.attribute(attribute).as_ullong(fallback);
  if (size > std::numeric_limits<std::int32_t>::max()) throw Silence{};
  return size;
}

}  // namespace ifmap_v1::mock
