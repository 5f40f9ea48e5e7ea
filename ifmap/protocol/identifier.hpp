#pragma once

#include <string>

#include <pugixml.hpp>

#include "ifmap/db/item.hpp"

namespace ifmap_v1::protocol {

// IF-MAP's five identifiers as a type and a name, and back without loss. docs/graph.md has the table.

/// Fills `node`, reusing its memory. `type` is the local name of `element`. Throws Malformed if the element
/// is not an identifier.
void read_identifier(pugi::xml_node element, std::string_view type, db::NodeId& node);

/// Throws std::invalid_argument if no identifier has this type and name.
void append_identifier(std::string& out, const db::NodeId& node);

}  // namespace ifmap_v1::protocol
