#include "ifmap/protocol/identifier.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <arpa/inet.h>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "base/byte_set.hpp"
#include "ifmap/names.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::protocol {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view contrail_prefix = "contrail:";
constexpr std::string_view aik_name = "aik-name";
constexpr std::array standard_types{"access-request"sv, "device"sv, "identity"sv, "ip-address"sv,
                                    "mac-address"sv};
constexpr std::array identity_types{
    "aik-name"sv, "distinguished-name"sv,      "dns-name"sv, "email-address"sv,
    "hip-hit"sv,  "kerberos-principal"sv,      "other"sv,    "sip-uri"sv,
    "tel-uri"sv,  "trusted-platform-module"sv, "username"sv};

bool is_one_of(std::string_view name, const auto& names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_contrail_type(std::string_view type) {
  static constexpr ByteSet word{"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"};
  return !type.empty() && word.has_all_of(type) && !is_one_of(type, standard_types);
}

/// Frees a rarely used part of a name of the separators around it, so that the main part needs no escaping.
std::string hide_separators(std::string part) {
  boost::replace_all(part, "~", "~0");
  boost::replace_all(part, "%", "~1");
  boost::replace_all(part, ":", "~2");
  return part;
}

std::string restore_separators(std::string_view hidden) {
  std::string part{hidden};
  boost::replace_all(part, "~2", ":");
  boost::replace_all(part, "~1", "%");
  boost::replace_all(part, "~0", "~");
  return part;
}

/// `NAME%DOMAIN`, as with an IPv6 zone. A name that has a '%' of its own always gets the suffix.
struct Scoped {
  std::string name;
  std::string domain;

  static Scoped split(std::string_view text) {
    const std::size_t mark = text.rfind('%');
    if (mark == std::string_view::npos) return {std::string{text}, {}};
    return {std::string{text.substr(0, mark)}, restore_separators(text.substr(mark + 1))};
  }

  [[nodiscard]] std::string joined() const {
    return domain.empty() && name.find('%') == std::string_view::npos ? name
                                                                      : name + "%" + hide_separators(domain);
  }
};

/// Servers accept only the full form of IPv6: no `::`, no leading zeros, lower case. Empty if it is no
/// address.
std::string canonical_address(const std::string& text) {
  in_addr version4{};
  if (inet_pton(AF_INET, text.c_str(), &version4) == 1) return text;
  std::array<std::uint16_t, 8> groups{};
  if (inet_pton(AF_INET6, text.c_str(), groups.data()) != 1) return {};
  for (std::uint16_t& group : groups) group = ntohs(group);
  return fmt::format("{:x}", fmt::join(groups, ":"));
}

/// Empty if it is no MAC address.
std::string canonical_mac(std::string_view text) {
  constexpr std::string_view pattern = "xx:xx:xx:xx:xx:xx";
  std::string mac{text};
  const auto fits = [](char& c, char wanted) {
    if (c >= 'A' && c <= 'F') c = static_cast<char>(c - 'A' + 'a');
    return wanted == ':' ? c == ':' : "0123456789abcdef"sv.find(c) != std::string_view::npos;
  };
  return std::ranges::equal(mac, pattern, fits) ? mac : std::string{};
}

std::string_view required(pugi::xml_node element, const char* name) {
  const pugi::xml_attribute attribute = element.attribute(name);
  if (attribute.empty()) throw Malformed{"<" + std::string{element.name()} + "> has no " + name, element};
  return attribute.value();
}

bool read_contrail_identity(pugi::xml_node element, db::NodeId& node) {
  std::string_view name;
  bool is_other = false;
  std::string_view definition;
  bool has_domain = false;
  for_each_attribute(element, [&](std::string_view key, std::string_view value) {
    if (key == "name") name = value;
    if (key == "type") is_other = value == "other";
    if (key == "other-type-definition") definition = value;
    if (key == "administrative-domain") has_domain = !value.empty();
  });
  // Contrail's own client goes by the prefix alone, so files that were written for it leave the definition
  // out.
  const bool has_prefix = name.starts_with(contrail_prefix);
  const bool is_extended = definition == "extended" || (definition.empty() && has_prefix);
  if (!is_other || !is_extended || has_domain) return false;
  if (has_prefix) name.remove_prefix(contrail_prefix.size());
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos || !is_contrail_type(name.substr(0, colon))) return false;
  node.type = name.substr(0, colon);
  node.name = name.substr(colon + 1);
  return true;
}

Scoped read_device(pugi::xml_node element) {
  const pugi::xml_node child =
      element.find_child([](pugi::xml_node c) { return c.type() == pugi::node_element; });
  const std::string_view kind = local_name(child);
  if (kind != "name" && kind != aik_name) throw Malformed{"<device> has no name", element};
  Scoped device{.name = child.value(), .domain = kind == aik_name ? std::string{aik_name} : ""};
  for (const pugi::xml_node text : child.children()) {
    if (text.type() != pugi::node_element) device.name += text.value();
  }
  return device;
}

Scoped read_standard(pugi::xml_node element, std::string_view type) {
  if (type == "device") return read_device(element);
  Scoped scoped{.domain = element.attribute("administrative-domain").value()};
  if (type == "identity") {
    scoped.name = std::string{required(element, "type")} + ":";
    if (scoped.name == "other:")
      scoped.name += hide_separators(element.attribute("other-type-definition").value()) + ":";
  }
  scoped.name += required(element, type.ends_with("-address") ? "value" : "name");
  return scoped;
}

/// Brings an address into its canonical form. False if a server would refuse the name.
bool normalise(std::string_view type, Scoped& scoped) {
  const std::string_view name = scoped.name;
  if (type == "device") return scoped.domain.empty() || scoped.domain == aik_name;
  if (type == "access-request") return true;
  if (type == "identity") {
    const std::string_view kind = name.substr(0, name.find(':'));
    return is_one_of(kind, identity_types) && std::ranges::count(name, ':') >= (kind == "other" ? 2 : 1);
  }
  std::string address = type == "ip-address" ? canonical_address(scoped.name) : canonical_mac(name);
  if (address.empty()) return false;
  scoped.name = std::move(address);
  return true;
}

Scoped checked(const db::NodeId& node) {
  Scoped scoped = Scoped::split(node.name);
  if (is_one_of(node.type, standard_types) && normalise(node.type, scoped)) return scoped;
  throw std::invalid_argument{"'" + to_string(node) + "' is not a valid identifier" +
                              (node.type == "identity" ? "; an example is identity:username:NAME" : "")};
}

void append_identity_attributes(std::string& out, std::string_view rest) {
  const auto take = [&] {
    const std::string_view part = rest.substr(0, rest.find(':'));
    rest.remove_prefix(part.size() + 1);
    return part;
  };
  const std::string_view kind = take();
  const std::string definition = kind == "other" ? restore_separators(take()) : "";
  append_attribute(out, "name", rest);
  append_attribute(out, "type", kind);
  if (!definition.empty()) append_attribute(out, "other-type-definition", definition);
}

}  // namespace

void read_identifier(pugi::xml_node element, std::string_view type, db::NodeId& node) {
  if (type == "identity" && read_contrail_identity(element, node)) return;
  if (!is_one_of(type, standard_types)) {
    throw Malformed{"<" + std::string{element.name()} + "> is not an identifier", element};
  }
  Scoped scoped = read_standard(element, type);
  if (!normalise(type, scoped))
    throw Malformed{"'" + scoped.name + "' is not a valid " + std::string{type}, element};
  node.type = type;
  node.name = scoped.joined();
}

void append_identifier(std::string& out, const db::NodeId& node) {
  if (is_contrail_type(node.type)) {
    out.append(R"(<identity name=")"sv).append(contrail_prefix).append(node.type).push_back(':');
    append_attribute_text(out, node.name);
    out += R"(" type="other" other-type-definition="extended"/>)"sv;
    return;
  }
  const Scoped scoped = checked(node);
  if (node.type == "device") {
    const std::string tag = scoped.domain.empty() ? "name" : scoped.domain;
    out += "<device><" + tag + ">";
    append_text(out, scoped.name);
    out += "</" + tag + "></device>";
    return;
  }
  out += "<" + node.type;
  if (node.type == "identity") {
    append_identity_attributes(out, scoped.name);
  } else {
    append_attribute(out, node.type == "access-request" ? "name" : "value", scoped.name);
  }
  if (node.type == "ip-address")
    append_attribute(out, "type", scoped.name.find(':') == std::string_view::npos ? "IPv4" : "IPv6");
  if (!scoped.domain.empty()) append_attribute(out, "administrative-domain", scoped.domain);
  out += "/>";
}

}  // namespace ifmap_v1::protocol

namespace ifmap_v1 {

db::NodeId parse_node(std::string_view text) {
  if (text.starts_with(protocol::contrail_prefix)) text.remove_prefix(protocol::contrail_prefix.size());
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos || colon + 1 == text.size()) {
    throw std::invalid_argument{"'" + std::string{text} + "' is not TYPE:NAME, such as ip-address:192.0.2.7"};
  }
  db::NodeId node{std::string{text.substr(0, colon)}, std::string{text.substr(colon + 1)}};
  if (!protocol::is_contrail_type(node.type)) node.name = protocol::checked(node).joined();
  return node;
}

}  // namespace ifmap_v1
