#pragma once

#include <string>

// The objects of a gateway, which the graph's side and the device's side agree on.
namespace ifmap_v1::l2gw {

/// A Physical_Port. It is never ours.
inline std::string port_key(const std::string& port) { return "port " + port; }
/// A Logical_Switch. The value is its tunnel key, if it has one. The device's side appends whatever else is
/// wrong with it.
inline std::string switch_key(const std::string& network) { return "switch " + network; }
/// An entry of a port's vlan_bindings. The value is the network.
inline std::string binding_key(const std::string& vlan, const std::string& port) {
  return "vlan " + vlan + " on " + port;
}
/// A network's unknown-dst row with its locators. The value is their addresses, sorted, each on a line.
inline std::string tunnels_key(const std::string& network) { return "tunnels " + network; }
/// A row of Ucast_Macs_Remote. With the hypervisor in the key, a row that has become wrong is removed even if
/// the right one cannot be made yet. The keys sort after those of the tunnels, which are so written first.
inline std::string mac_key(const std::string& mac, const std::string& address, const std::string& network) {
  return "unicast " + mac + " at " + address + " in " + network;
}

}  // namespace ifmap_v1::l2gw
