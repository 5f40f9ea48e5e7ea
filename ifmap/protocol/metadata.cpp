#include "ifmap/protocol/metadata.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/marker.hpp"
#include "ifmap/names.hpp"
#include "ifmap/protocol/identifier.hpp"
#include "ifmap/protocol/over_limit.hpp"
#include "ifmap/protocol/timestamp.hpp"

namespace ifmap_v1::protocol {
namespace {

struct Attribute {
  std::string_view uri;
  std::string_view name;
  std::string_view value;

  auto operator<=>(const Attribute&) const = default;
};

/// pugixml takes `a:`, `a:1` and `a:b:c` for names. Without their prefix they could not be read again.
QualifiedName checked_name(std::string_view text, pugi::xml_node where) {
  if (ascii_name_bytes.has_all_of(text)) return {{}, text};  // The parser has checked how it starts.
  const QualifiedName name = split_name(text);
  if (!is_plain_name(name.local)) throw Malformed{"a name in a value is not valid XML", where};
  return name;
}

class CanonicalWriter {
 public:
  CanonicalWriter(Namespaces& namespaces, const Limits& limits)
      : namespaces_{&namespaces}, limits_{&limits} {}

  void collect(std::string_view name, std::string_view value, pugi::xml_node element) {
    if (!namespaces_->declare(name, value, element)) attributes_.push_back({{}, name, value});
  }

  /// An attribute cannot use the default namespace, so those that have one get the prefixes n1, n2 and so on.
  void write_collected(std::string& out, pugi::xml_node element) {
    if (attributes_.empty()) return;
    for (Attribute& attribute : attributes_) {
      const QualifiedName name = checked_name(attribute.name, element);
      if (!name.prefix.empty() && name.prefix != "xml")
        attribute = {namespaces_->uri(name.prefix, element), name.local, attribute.value};
    }
    std::ranges::sort(attributes_);
    Attribute previous;
    int prefixes = 0;
    for (const Attribute& attribute : attributes_) {
      if (attribute.uri == previous.uri && attribute.name == previous.name) {
        throw Malformed{"the attribute '" + std::string{attribute.name} + "' is given twice", element};
      }
      if (attribute.uri != previous.uri)
        append_attribute(out, fmt::format("xmlns:n{}", ++prefixes), attribute.uri);
      const std::string prefix = prefixes == 0 ? "" : fmt::format("n{}:", prefixes);
      append_attribute(out, prefix + std::string{attribute.name}, attribute.value);
      previous = attribute;
    }
    attributes_.clear();
  }

  // NOLINTBEGIN(misc-no-recursion): bounded by max_nesting_depth
  void write_content(std::string& out, pugi::xml_node parent, std::string_view default_uri,
                     std::size_t depth) {
    std::size_t text_start = out.size();
    if (const char* leading_text = parent.value(); *leading_text != '\0') append_text(out, leading_text);
    bool has_elements = false;
    const auto drop_indentation = [&] {
      if (text_start < out.size() && out.find_first_not_of(" \t\n", text_start) == std::string::npos)
        out.resize(text_start);
    };
    for (pugi::xml_node child = parent.first_child(); !child.empty(); child = child.next_sibling()) {
      const char* name = child.name();
      if (*name == '\0') {
        append_text(out, child.value());
        continue;
      }
      drop_indentation();
      write_element(out, child, name, default_uri, depth + 1);
      text_start = out.size();
      has_elements = true;
    }
    if (has_elements) drop_indentation();
  }

 private:
  void write_element(std::string& out, pugi::xml_node element, std::string_view tag,
                     std::string_view default_uri, std::size_t depth) {
    if (depth > limits_->max_nesting_depth)
      throw Malformed{over_limit("a value is", "max-nesting-depth", limits_->max_nesting_depth), element};
    check_item_size(out.size(), *limits_, element);
    const Namespaces::Scope scope{*namespaces_};
    for_each_attribute(element,
                       [&](std::string_view name, std::string_view value) { collect(name, value, element); });
    const QualifiedName name = checked_name(tag, element);
    const std::string_view uri = namespaces_->uri(name.prefix, element);
    out += '<';
    out += name.local;
    if (uri != default_uri) append_attribute(out, "xmlns", uri);
    write_collected(out, element);
    out += '>';
    const std::size_t content_start = out.size();
    write_content(out, element, uri, depth);
    if (out.size() == content_start) {
      out.insert(content_start - 1, 1, '/');
    } else {
      out += "</";
      out += name.local;
      out += '>';
    }
  }
  // NOLINTEND(misc-no-recursion)

  Namespaces* namespaces_;
  const Limits* limits_;
  std::vector<Attribute> attributes_;
};

db::Cardinality parse_cardinality(std::string_view text, pugi::xml_node where) {
  if (text == "singleValue") return db::Cardinality::single;
  if (text == "multiValue") return db::Cardinality::multi;
  throw Malformed{"ifmap-cardinality is neither singleValue nor multiValue", where};
}

/// For texts that seldom change. Memory that is only read stays in the caches of both threads.
void set_if_other(std::string& target, std::string_view text) {
  if (target != text) target = text;
}

std::string_view prefix_for(std::string_view uri) {
  if (uri == contrail_namespace) return "contrail";
  if (uri == standard_namespace) return "meta";
  if (uri == marker_namespace) return "eor";
  return uri.empty() ? "" : "m";
}

}  // namespace

std::size_t size_of(const db::Item& item) {
  const auto& [node, peer, metadata] = item;
  return node.type.size() + node.name.size() + (peer ? peer->type.size() + peer->name.size() : 0) +
         metadata.name.size() + metadata.xml_namespace.size() + metadata.value.attributes.size() +
         metadata.value.content.size();
}

std::size_t size_of(const Entry& entry) {
  return size_of(entry.item) + entry.subscription.size() + entry.publisher_id.size();
}

void check_item_size(std::size_t size, const Limits& limits, pugi::xml_node where) {
  if (size > limits.max_item_size)
    throw Malformed{over_limit("an item is", "max-item-size", limits.max_item_size), where};
}

void read_metadata(pugi::xml_node element, Namespaces& namespaces, const Limits& limits, Entry& entry) {
  db::Metadata& metadata = entry.item.metadata;
  metadata.cardinality = db::Cardinality::single;
  metadata.value.attributes.clear();
  metadata.value.content.clear();

  const Namespaces::Scope scope{namespaces};
  CanonicalWriter writer{namespaces, limits};
  std::string_view publisher;
  std::string_view time;
  std::string_view fraction;
  for_each_attribute(element, [&](std::string_view key, std::string_view value) {
    if (key == "ifmap-cardinality") {
      metadata.cardinality = parse_cardinality(value, element);
    } else if (key == "ifmap-publisher-id") {
      publisher = value;
    } else if (key == "ifmap-timestamp") {
      time = value;
    } else if (key == "ifmap-timestamp-fraction") {
      fraction = value;
    } else {
      writer.collect(key, value, element);
    }
  });
  const QualifiedName name = checked_name(element.name(), element);
  metadata.name = name.local;
  set_if_other(metadata.xml_namespace, namespaces.uri(name.prefix, element));
  set_if_other(entry.publisher_id, publisher);
  entry.timestamp = parse_timestamp(time, fraction);
  writer.write_collected(metadata.value.attributes, element);
  writer.write_content(metadata.value.content, element, {}, 0);
}

void append_metadata(std::string& out, const db::Metadata& metadata, std::string_view extra_attributes,
                     bool contrail_is_declared) {
  const std::string_view prefix = prefix_for(metadata.xml_namespace);
  const auto append_tag = [&] {
    if (!prefix.empty()) out.append(prefix).push_back(':');
    out += metadata.name;
  };
  out += '<';
  append_tag();
  if (!prefix.empty() && !(contrail_is_declared && prefix == "contrail")) {
    append_attribute(out, "xmlns:" + std::string{prefix}, metadata.xml_namespace);
  }
  const bool is_single = metadata.cardinality == db::Cardinality::single;
  out += is_single ? R"( ifmap-cardinality="singleValue")" : R"( ifmap-cardinality="multiValue")";
  out.append(extra_attributes).append(metadata.value.attributes);
  if (metadata.value.content.empty()) {
    out += "/>";
  } else {
    out.append(">").append(metadata.value.content).append("</");
    append_tag();
    out += '>';
  }
}

void append_ends(std::string& out, const db::Item& item) {
  append_identifier(out, item.node);
  if (item.peer) append_identifier(out, *item.peer);
}

void append_item(std::string& out, const db::Item& item) {
  append_ends(out, item);
  out += "<metadata>";
  append_metadata(out, item.metadata);
  out += "</metadata>";
}

pugi::xml_node read_ends(pugi::xml_node parent, db::Item& item) {
  pugi::xml_node list;
  int ends = 0;
  for_each_element(parent, [&](pugi::xml_node child) {
    const std::string_view name = local_name(child);
    if (name == "metadata") {
      if (!list.empty()) throw Malformed{"an item has two <metadata> elements", child};
      list = child;
    } else if (++ends == 1) {
      read_identifier(child, name, item.node);
    } else {
      read_identifier(child, name, item.peer ? *item.peer : item.peer.emplace());
    }
  });
  if (ends != 1 && ends != 2) throw Malformed{"an item must have one identifier or two", parent};
  if (ends == 1) item.peer.reset();
  return list;
}

db::Item in_canonical_form(const db::Item& item) {
  if (!is_plain_name(item.metadata.name)) throw std::invalid_argument{"its name is not valid XML"};
  std::string xml = "<item>";
  append_ends(xml, item);
  xml += "</item>";
  db::Item read;
  pugi::xml_document document;
  read_ends(parse_xml(document, xml), read);
  xml.clear();
  append_metadata(xml, item.metadata);
  read.metadata = parse_metadata(xml);
  return read;
}

std::string describe(const db::Item& item) {
  const std::string place =
      item.peer ? fmt::format("between {} and {}", to_string(item.node), to_string(*item.peer))
                : "of " + to_string(item.node);
  return printable(item.metadata.name + " " + place);
}

}  // namespace ifmap_v1::protocol

namespace ifmap_v1 {

db::Metadata parse_metadata(std::string_view xml) {
  pugi::xml_document document;
  protocol::Namespaces namespaces;
  Entry entry;
  protocol::read_metadata(protocol::parse_xml(document, xml), namespaces, {}, entry);
  return std::move(entry.item.metadata);
}

db::Metadata contrail_metadata(std::string name, std::string_view text) {
  db::Metadata metadata{std::move(name), contrail_namespace};
  protocol::append_text(metadata.value.content, text);
  return metadata;
}

}  // namespace ifmap_v1
