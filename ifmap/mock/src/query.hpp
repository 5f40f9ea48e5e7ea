#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "ifmap/protocol/xml.hpp"
#include "ifmap/query.hpp"

namespace ifmap_v1::mock {

/// Becomes an errorResult.
class Refusal : public std::runtime_error {
 public:
  Refusal(const char* code, const std::string& text) : std::runtime_error{text}, code_{code} {}
  [[nodiscard]] const char* code() const { return code_; }

 private:
  const char* code_;
};

/// A request that irond takes and never answers.
class Silence : public std::exception {};

/// An IF-MAP filter. Only names joined by `or` are understood, and in a delete one publisher.
struct Filter {
  std::optional<std::set<MetadataName>>
      names;  ///< An absent filter matches everything, an empty one nothing.
  std::optional<std::string> publisher = {};

  [[nodiscard]] bool matches(const db::Metadata& metadata) const {
    return !names || names->contains({metadata.name, metadata.xml_namespace});
  }
};

/// A search or a subscription, as the server understands it.
struct Search {
  db::NodeId start;
  std::size_t max_depth = 0;
  std::size_t max_size = 0;
  Filter follow;
  Filter report;
};

// `namespaces` must already hold the declarations of `element`. They throw Refusal, Silence and Malformed.
Filter read_filter(pugi::xml_node element, const char* attribute, const protocol::Namespaces& namespaces);
Search read_search(pugi::xml_node element, const protocol::Namespaces& namespaces);
std::size_t read_size(pugi::xml_node element, const char* attribute, std::size_t fallback);

}  // namespace ifmap_v1::mock
