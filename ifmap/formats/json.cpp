#include "ifmap/formats/json.hpp"

#include <algorithm>

#include <boost/container/small_vector.hpp>

#include "base/escape.hpp"
#include "ifmap/formats/excerpt.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::formats {
namespace {

/// A member of the object that stands for an element: one of its attributes or children.
struct Member {
  std::string_view name;
  pugi::xml_node child;  ///< Empty for an attribute.
  const char* attribute = nullptr;
  std::size_t position = 0;
  std::size_t group = 0;  ///< The position of the first member with this name.
};
using Members = boost::container::small_vector<Member, 12>;

/// Brings repeats together, and otherwise keeps the document's order.
void group_repeats(Members& members) {
  const auto key = [](const Member& member) {
    return std::tuple{member.name.size(), member.name, member.child.empty()};
  };
  std::ranges::sort(members, {},
                    [&](const Member& member) { return std::pair{key(member), member.position}; });
  for (std::size_t at = 0; at < members.size(); ++at) {
    const bool repeats = at > 0 && key(members[at]) == key(members[at - 1]);
    members[at].group = repeats ? members[at - 1].group : members[at].position;
  }
  std::ranges::sort(members, {},
                    [](const Member& member) { return std::pair{member.group, member.position}; });
}

/// Each member or element is followed by a comma. This takes the last one away.
void close_with(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

void append_text_or_null(std::string& out, std::string_view text) {
  if (!text.empty()) return append_json_string(out, text);
  out += "null";
}

void append_key(std::string& out, const Member& member) {
  if (!member.child.empty()) return append_json_string(out, member.name);
  append_json_string(out, std::string{"@"}.append(member.name));
}

// NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth
void append_element_json(std::string& out, pugi::xml_node element) {
  Members members;
  for (pugi::xml_attribute each = element.first_attribute(); !each.empty(); each = each.next_attribute()) {
    const protocol::QualifiedName name = protocol::split_name(each.name());
    if (!protocol::is_declaration(name)) members.push_back({name.local, {}, each.value(), members.size()});
  }
  std::string text;
  for (pugi::xml_node child = element.first_child(); !child.empty(); child = child.next_sibling()) {
    if (child.type() == pugi::node_element) {
      members.push_back({child.name(), child, nullptr, members.size()});
    } else {
      text += child.value();
    }
  }
  if (members.empty()) return append_text_or_null(out, text);

  group_repeats(members);
  out += '{';
  for (std::size_t at = 0; at < members.size(); ++at) {
    const Member& member = members[at];
    const bool is_first = member.group == member.position;
    const bool is_last = at + 1 == members.size() || members[at + 1].group != member.group;
    if (is_first) {
      append_key(out, member);
      out += is_last ? ":" : ":[";
    }
    if (member.child.empty()) {
      append_json_string(out, member.attribute);
    } else {
      append_element_json(out, member.child);
    }
    out += is_last && !is_first ? "]," : ",";
  }
  if (!text.empty()) append_json_string(out.append(R"("#text":)"), text);
  close_with(out, '}');
}

/// Leaves the object open.
void append_id_json(std::string& out, NodeOrder id) {
  append_json_string(out.append(R"({"type":)"), id.first);
  append_json_string(out.append(R"(,"name":)"), id.second);
}

void append_node(std::string& out, NodeOrder id, std::span<const db::Metadata> properties) {
  append_id_json(out, id);
  out += R"(,"properties":{)";
  for_each_name(properties, [&](const std::string& name, std::span<const db::Metadata> values) {
    append_json_string(out, name);
    out += ':';
    append_values_json(out, values);
    out += ',';
  });
  close_with(out, '}');
  out += '}';
}

void append_link(std::string& out, std::string_view type, NodeOrder one_end, NodeOrder other_end,
                 std::span<const db::Metadata> data) {
  append_json_string(out.append(R"({"type":)"), type);
  append_values_json(out.append(R"(,"data":)"), data);
  append_id_json(out.append(R"(,"ends":[)"), one_end);
  append_id_json(out.append("},"), other_end);
  out += "}]}";
}

}  // namespace

void append_value_json(std::string& out, const db::Value& value) {
  if (value.attributes.empty() && value.content.find('<') == std::string::npos)
    return append_text_or_null(out, value.text());
  std::string xml = "<v";
  xml.reserve(value.attributes.size() + value.content.size() + 8);
  xml.append(value.attributes).append(">").append(value.content).append("</v>");
  pugi::xml_document document;
  document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_escapes | pugi::parse_ws_pcdata,
                               pugi::encoding_utf8);
  append_element_json(out, document.first_child());
}

void append_values_json(std::string& out, std::span<const db::Metadata> values) {
  if (values.size() == 1) return append_value_json(out, values.front().value);
  out += '[';
  for (const db::Metadata& each : values) {
    append_value_json(out, each.value);
    out += ',';
  }
  close_with(out, ']');
}

void append_node_json(std::string& out, const db::NodeId& id, std::span<const db::Metadata> properties) {
  append_node(out, order_of(id), properties);
}

void append_node_json(std::string& out, db::Node node) {
  append_node(out, order_of(node), node.properties());
}

void append_link_json(std::string& out, const db::LinkId& id, std::span<const db::Metadata> data) {
  append_link(out, id.type, order_of(id.ends[0]), order_of(id.ends[1]), data);
}

void append_link_json(std::string& out, db::Link link) {
  const auto [one, other] = link.ends();
  append_link(out, link.type(), order_of(one), order_of(other), link.data());
}

std::string text_json(std::string_view text) {
  std::string out;
  append_text_or_null(out, text);
  return out;
}

std::string marker_json(const std::optional<Marker>& marker) {
  if (!marker) return "null";
  return R"({"database":)" + text_json(marker->database) + R"(,"generation":)" +
         (marker->generation ? std::to_string(*marker->generation) : "null") +
         (marker->digest ? R"(,"digest":)" + text_json(marker->digest->to_string()) : "") + "}";
}

}  // namespace ifmap_v1::formats
