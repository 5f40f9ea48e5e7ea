#pragma once

#include <string>
#include <string_view>

#include "ifmap/entry.hpp"
#include "ifmap/limits.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::protocol {

/// Fills the metadata, the publisher and the time of `entry`, reusing its memory. Throws Malformed.
///
/// The value is written in canonical form: no prefixes, comments, CDATA or indentation, sorted attributes,
/// and a default namespace only on an element whose parent has another.
void read_metadata(pugi::xml_node element, Namespaces& namespaces, const Limits& limits, Entry& entry);

/// `extra_attributes` is for what only a server adds. With `contrail_is_declared`, an outer element must
/// declare that prefix.
void append_metadata(std::string& out, const db::Metadata& metadata, std::string_view extra_attributes = {},
                     bool contrail_is_declared = false);

/// The identifiers and the <metadata> of a resultItem or an update.
void append_item(std::string& out, const db::Item& item);
void append_ends(std::string& out, const db::Item& item);

/// Reads the identifiers of a resultItem, an update or a delete, and returns its <metadata>, if it has one.
pugi::xml_node read_ends(pugi::xml_node parent, db::Item& item);

/// As a subscriber would read it. Throws std::invalid_argument if it cannot be sent.
db::Item in_canonical_form(const db::Item& item);
/// Names it, for a message.
std::string describe(const db::Item& item);

/// The bytes of its texts.
std::size_t size_of(const Entry& entry);
std::size_t size_of(const db::Item& item);
/// Throws Malformed if `size` is too much for one item. A few bytes of XML can stand for a long name many
/// times over.
void check_item_size(std::size_t size, const Limits& limits, pugi::xml_node where);

}  // namespace ifmap_v1::protocol
