#include "ifmap/l2gw/gateway.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "ifmap/l2gw/keys.hpp"

namespace ifmap_v1::l2gw {
namespace {

using db::Node;
using reconcile::Objects;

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
  } catch (const db::WrongType&) {
    return "unreadable";
  }
}

/// As the device will give it back.
std::string plain_number(const std::string& text) {
  return text.empty() ? text : text.substr(std::min(text.find_first_not_of('0'), text.size() - 1));
}

/// As text_at(), for a list.
std::vector<std::string> macs_of(Node interface) {
  try {
    return interface.get_all<std::string>("virtual-machine-interface-mac-addresses/mac-address");
  } catch (const db::WrongType&) {
    return {"unreadable"};
  }
}

std::set<std::string> hypervisors_of(Node interface) {
  std::set<std::string> addresses;
  for (const Node machine : interface.neighbors(to_machine)) {
    for (const Node host : machine.neighbors(to_virtual_router))
      addresses.insert(text_at(host, "virtual-router-ip-address"));
  }
  addresses.erase("");
  return addresses;
}

bool vrouters_use_configured_keys(const db::View& view) {
  return std::ranges::any_of(view.nodes(vrouter_settings), [](Node settings) {
    return text_at(settings, "vxlan-network-identifier-mode") == "configured";
  });
}

class Gateway {
 public:
  Gateway(const db::View& view, bool is_synced)
      : uses_configured_keys_{vrouters_use_configured_keys(view)}, is_synced_{is_synced} {}

  void add_logical_interface(Node logical, const std::string& port) {
    const std::string vlan = plain_number(text_at(logical, "logical-interface-vlan-tag"));
    for (const Node interface : logical.neighbors(to_machine_interface)) {
      for (const Node network : interface.neighbors(interface_and_network)) {
        add_network(network);
        if (vlan.empty()) continue;
        reconcile::Object& binding = objects_[binding_key(vlan, port)];
        binding.needs.insert({port_key(port), switch_key(std::string{network.name()})});
        // Two networks on one VLAN are a mistake, which must not move the VLAN's tenant to the other network.
        binding.value = binding.needs.size() == 2 ? network.name() : "";
      }
    }
  }

  Desired finish() && { return {std::move(objects_), remarks_on_ignored_keys()}; }

 private:
  /// It must be the key that the vRouters use.
  std::string tunnel_key_of(Node network) {
    std::string configured =
        plain_number(text_at(network, "virtual-network-properties/vxlan-network-identifier"));
    const bool has_configured = !configured.empty() && configured != "0";
    if (has_configured && uses_configured_keys_) return configured;

    std::string id = plain_number(text_at(network, "virtual-network-network-id"));
    if (id.empty()) id = plain_number(text_at(network, "virtual-network-properties/network-id"));
    if (id == "0") id.clear();
    network_with_id_.emplace(id, network.name());
    if (has_configured && configured != id) ignored_keys_.emplace(network.name(), configured);
    return id;
  }

  void add_network(Node network) {
    const std::string name{network.name()};
    if (!objects_.insert({switch_key(name), {tunnel_key_of(network)}}).second) return;
    std::set<std::string> all_hypervisors;
    std::map<std::string, std::set<std::string>> hypervisors_by_mac;
    for (const Node interface : network.neighbors(interface_and_network)) {
      const std::set<std::string> hypervisors = hypervisors_of(interface);
      all_hypervisors.insert(hypervisors.begin(), hypervisors.end());
      for (const std::string& mac : macs_of(interface))
        hypervisors_by_mac[boost::to_lower_copy(boost::trim_copy(mac))].insert(hypervisors.begin(),
                                                                               hypervisors.end());
    }
    if (all_hypervisors.empty()) return;
    objects_[tunnels_key(name)] = {boost::join(all_hypervisors, "\n"), {switch_key(name)}};
    for (const auto& [mac, hypervisors] : hypervisors_by_mac) {
      // One that is in two places, as while its machine migrates, is left to flooding, which reaches both.
      if (hypervisors.size() != 1 || mac.empty()) continue;
      std::set<std::string>& needs = objects_[mac_key(mac, *hypervisors.begin(), name)].needs;
      needs.insert(switch_key(name));
      // A parent that never exists holds the row back. On a stale graph the machine may have moved, and
      // without a row flooding finds it.
      if (!is_synced_) needs.insert("the graph to be synced");
    }
  }

  [[nodiscard]] std::set<std::string> remarks_on_ignored_keys() const {
    std::set<std::string> remarks;
    for (const auto& [network, key] : ignored_keys_) {
      remarks.insert(
          "vxlan-network-identifier is ignored, as on the vRouters, because global-vrouter-config's "
          "vxlan-network-identifier-mode is not `configured`");
      if (const auto other = network_with_id_.find(key); other != network_with_id_.end()) {
        remarks.insert(switch_key(network) +
                       ": its ignored vxlan-network-identifier is in conflict: tunnel key " + key +
                       " belongs to " + switch_key(other->second));
      }
    }
    return remarks;
  }

  bool uses_configured_keys_;
  bool is_synced_;
  Objects objects_;
  std::map<std::string, std::string> network_with_id_;
  std::map<std::string, std::string> ignored_keys_;  ///< By network.
};

}  // namespace

db::Walk walk_from(const std::string& router) {
  return {{"physical-router", router},
          {{"physical-router", {to_physical_interface}},
           {"physical-interface", {to_logical_interface}},
           {"logical-interface", {to_machine_interface}},
           {"virtual-machine-interface", {interface_and_network, to_machine}},
           {"virtual-network", {interface_and_network}},
           {"virtual-machine", {to_virtual_router}}}};
}

Desired desired_for(const db::View& view, const std::string& router, bool is_synced) {
  const std::optional<Node> start = view.find("physical-router", router);
  if (!start) return {};
  Gateway gateway{view, is_synced};
  for (const Node physical : start->neighbors(to_physical_interface)) {
    const std::string port = text_at(physical, "display-name");
    for (const Node logical : physical.neighbors(to_logical_interface))
      gateway.add_logical_interface(logical, port);
  }
  return std::move(gateway).finish();
}

}  // namespace ifmap_v1::l2gw
