#pragma once

#include <optional>
#include <span>
#include <string>

#include "ifmap/db/view.hpp"
#include "ifmap/marker.hpp"

// The JSON form of a graph, which dumps, events and introspection share. It is written as text, because
// building a document first takes longer than syncing the graph did.
namespace ifmap_v1::formats {

void append_value_json(std::string& out, const db::Value& value);
/// One value, or an array of several.
void append_values_json(std::string& out, std::span<const db::Metadata> values);

void append_node_json(std::string& out, const db::NodeId& id, std::span<const db::Metadata> properties);
void append_link_json(std::string& out, const db::LinkId& id, std::span<const db::Metadata> data);
void append_node_json(std::string& out, db::Node node);
void append_link_json(std::string& out, db::Link link);

/// Null for an empty text.
std::string text_json(std::string_view text);
std::string marker_json(const std::optional<Marker>& marker);

/// Visits each run of `sorted` that has one name.
template <class Visit>
void for_each_name(std::span<const db::Metadata> sorted, Visit visit) {
  while (!sorted.empty()) {
    std::size_t size = 1;
    while (size < sorted.size() && sorted[size].name == sorted.front().name) ++size;
    visit(sorted.front().name, sorted.first(size));
    sorted = sorted.subspan(size);
  }
}

}  // namespace ifmap_v1::formats
