#pragma once

#include <span>
#include <string>

#include "ifmap/db/view.hpp"
#include "ifmap/output.hpp"

// The JSON form of a graph, which dumps, events and introspection share. It is written as text, because
// building a document first takes longer than syncing the graph did.
namespace ifmap_v1::formats {

/// One value, or an array of several.
void append_values_json(std::string& out, std::span<const db::Metadata> values, Secrets secrets);

void append_node_json(std::string& out, const db::NodeId& id, std::span<const db::Metadata> properties,
                      Secrets secrets);
void append_link_json(std::string& out, const db::LinkId& id, std::span<const db::Metadata> data,
                      Secrets secrets);
// These two are for dumps, which keep everything.
void append_node_json(std::string& out, db::Node node);
void append_link_json(std::string& out, db::Link link);

/// For text in which each member or element is followed by a comma. It takes the last comma away.
inline void close_with(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

/// To the finished text of an object that has members. `name` needs no escapes, and `value` is JSON text.
inline void add_member(std::string& object, std::string_view name, std::string_view value) {
  object.back() = ',';
  object.append("\"").append(name).append("\":").append(value).append("}");
}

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
