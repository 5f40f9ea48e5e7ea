#include "ifmap/formats/json.hpp"

#include "base/escape.hpp"
#include "ifmap/formats/region.hpp"

namespace ifmap_v1::formats {
namespace {

/// Leaves the object open.
void append_id_json(std::string& out, NodeOrder id) {
  append_json_string(out.append(R"({"type":)"), id.first);
  append_json_string(out.append(R"(,"name":)"), id.second);
}

void append_node(std::string& out, NodeOrder id, std::span<const db::Metadata> properties, Secrets secrets) {
  append_id_json(out, id);
  out += R"(,"properties":{)";
  for_each_name(properties, [&](const std::string& name, std::span<const db::Metadata> values) {
    append_json_string(out, name);
    out += ':';
    append_values_json(out, values, secrets);
    out += ',';
  });
  close_with(out, '}');
  out += '}';
}

void append_link(std::string& out, std::string_view type, NodeOrder one_end, NodeOrder other_end,
                 std::span<const db::Metadata> data, Secrets secrets) {
  append_json_string(out.append(R"({"type":)"), type);
  append_values_json(out.append(R"(,"data":)"), data, secrets);
  append_id_json(out.append(R"(,"ends":[)"), one_end);
  append_id_json(out.append("},"), other_end);
  out += "}]}";
}

}  // namespace

void append_node_json(std::string& out, const db::NodeId& id, std::span<const db::Metadata> properties,
                      Secrets secrets) {
  append_node(out, order_of(id), properties, secrets);
}

void append_node_json(std::string& out, db::Node node) {
  append_node(out, order_of(node), node.properties(), Secrets::shown);
}

void append_link_json(std::string& out, const db::LinkId& id, std::span<const db::Metadata> data,
                      Secrets secrets) {
  append_link(out, id.type, order_of(id.ends[0]), order_of(id.ends[1]), data, secrets);
}

void append_link_json(std::string& out, db::Link link) {
  const auto [one, other] = link.ends();
  append_link(out, link.type(), order_of(one), order_of(other), link.data(), Secrets::shown);
}

}  // namespace ifmap_v1::formats
