#include "gateway.hpp"

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "keys.hpp"

namespace l2gw {
namespace {

using ifmap::db::Node;
using ifmap::reconcile::Objects;

constexpr const char* to_physical_interface = "physical-router-physical-interface";
constexpr const char* to_logical_interface = "physical-interface-logical-interface";
constexpr const char* to_machine_interface = "logical-interface-virtual-machine-interface";
constexpr const char* interface_and_network = "virtual-machine-interface-virtual-network";
constexpr const char* to_machine = "virtual-machine-interface-virtual-machine";
constexpr const char* to_virtual_router = "virtual-router-virtual-machine";

/// A bad value is passed on, for the device's side to refuse. Leaving its object out would delete it.
std::string text_at(Node node, std::string_view path) {
  try {
    return boost::trim_copy(node.get<std::string>(path).value_or(""));
  } catch (const ifmap::db::WrongType&) {
    return "unreadable";
  }
}

/// As the device will give it back.
std::string plain_number(const std::string& text) {
  return text.empty() ? text : text.substr(std::min(text.find_first_not_of('0'), text.size() - 1));
}

std::string tunnel_key_of(Node network) {
  const std::string chosen =
      plain_number(text_at(network, "virtual-network-properties/vxlan-network-identifier"));
  return chosen.empty() || chosen == "0" ? plain_number(text_at(network, "virtual-network-network-id"))
                                         : chosen;
}

void add_network(Node network, Objects& objects) {
  const std::string name{network.name()};
  if (!objects.insert({switch_key(name), {tunnel_key_of(network)}}).second) return;
  std::set<std::string> addresses;
  for (const Node interface : network.neighbors(interface_and_network)) {
    for (const Node machine : interface.neighbors(to_machine)) {
      for (const Node host : machine.neighbors(to_virtual_router))
        addresses.insert(text_at(host, "virtual-router-ip-address"));
    }
  }
  addresses.erase("");
  if (!addresses.empty()) objects[tunnels_key(name)] = {boost::join(addresses, "\n"), {switch_key(name)}};
}

void add_logical_interface(Node logical, const std::string& port, Objects& objects) {
  const std::string vlan = plain_number(text_at(logical, "logical-interface-vlan-tag"));
  for (const Node interface : logical.neighbors(to_machine_interface)) {
    for (const Node network : interface.neighbors(interface_and_network)) {
      add_network(network, objects);
      if (vlan.empty()) continue;
      ifmap::reconcile::Object& binding = objects[binding_key(vlan, port)];
      binding.needs.insert({port_key(port), switch_key(std::string{network.name()})});
      // Two networks on one VLAN are a mistake, which must not move the VLAN's tenant to the other network.
      binding.value = binding.needs.size() == 2 ? network.name() : "";
    }
  }
}

}  // namespace

ifmap::db::Walk walk_from(const std::string& router) {
  return {{"physical-router", router},
          {{"physical-router", {to_physical_interface}},
           {"physical-interface", {to_logical_interface}},
           {"logical-interface", {to_machine_interface}},
           {"virtual-machine-interface", {interface_and_network, to_machine}},
           {"virtual-network", {interface_and_network}},
           {"virtual-machine", {to_virtual_router}}}};
}

Objects desired_for(const ifmap::db::View& view, const std::string& router) {
  Objects objects;
  const std::optional<Node> start = view.find("physical-router", router);
  if (!start) return objects;
  for (const Node physical : start->neighbors(to_physical_interface)) {
    for (const Node logical : physical.neighbors(to_logical_interface))
      add_logical_interface(logical, text_at(physical, "display-name"), objects);
  }
  return objects;
}

}  // namespace l2gw
