#include "ifmap/l2gw/transaction.hpp"

#include <sstream>
#include <stdexcept>
#include <utility>

#include <arpa/inet.h>

#include "base/number.hpp"
#include "ifmap/l2gw/keys.hpp"
#include "ifmap/l2gw/notation.hpp"

namespace ifmap_v1::l2gw {
namespace {

namespace json = boost::json;
using reconcile::Operation;

std::int64_t number_up_to(std::int64_t most, const std::string& text, const std::string& what) {
  const std::int64_t number = number_in<std::uint32_t>(text).value_or(UINT32_MAX);
  if (number > most) throw std::runtime_error{"'" + text + "' is no " + what};
  return number;
}

void check_mac(const std::string& mac) {
  const auto fits = [](char found, char wanted) {
    return wanted == ':' ? found == ':'
                         : std::string_view{"0123456789abcdef"}.find(found) != std::string::npos;
  };
  if (!std::ranges::equal(mac, std::string_view{"xx:xx:xx:xx:xx:xx"}, fits))
    throw std::runtime_error{"'" + mac + "' is no MAC address"};
}

std::pair<std::string, std::string> split_at(std::string_view between, const std::string& text) {
  const std::size_t at = text.find(between);
  return {text.substr(0, at), text.substr(at + between.size())};
}

std::set<std::string> lines_of(const std::string& text) {
  std::set<std::string> lines;
  std::istringstream in{text};
  for (std::string line; std::getline(in, line);) lines.insert(line);
  return lines;
}

}  // namespace

void Transaction::add(const Operation& operation) {
  const std::string& key = operation.key;
  const std::string rest = key.substr(key.find(' ') + 1);
  if (key == switch_key(rest)) return write_switch(rest, operation);
  if (key == tunnels_key(rest)) return write_tunnels(rest, operation);
  if (key.starts_with("unicast ")) {
    const auto [mac, place] = split_at(" at ", rest);
    const auto [address, network] = split_at(" in ", place);
    return write_mac(mac, address, network, operation);
  }
  const auto [vlan, port] = split_at(" on ", rest);
  write_binding(vlan, port, operation);
}

/// Deleting a pair takes only that very pair, and inserting one replaces none.
json::array Transaction::finish() {
  for (const auto& [port, changes] : bindings_) {
    json::object mutate =
        operation_on("Physical_Port", "mutate", clause("_uuid", "==", json::array{"uuid", port}));
    mutate["mutations"] =
        json::array{json::array{"vlan_bindings", "delete", json::array{"map", changes.removed}},
                    json::array{"vlan_bindings", "insert", json::array{"map", changes.added}}};
    operations_.push_back(std::move(mutate));
  }
  return std::move(operations_);
}

void Transaction::write_switch(const std::string& network, const Operation& operation) {
  if (operation.kind == Operation::Kind::remove) {
    tables_->tunnel_keys().set(network, {});
    return delete_rows("Logical_Switch", operation.key);
  }
  json::object row{{"tunnel_key", json::array{"set", claim_tunnel_key(network, operation.object.value)}}};
  if (schema_->has("Logical_Switch", "replication_mode")) row["replication_mode"] = flood_to_all;
  if (operation.kind == Operation::Kind::update) {
    json::object update =
        operation_on("Logical_Switch", "update", clause("_uuid", "==", tables_->uuid_of(operation.key)));
    update["row"] = std::move(row);
    return operations_.push_back(std::move(update));
  }
  row["name"] = network;
  if (schema_->has("Logical_Switch", "other_config")) {
    row["other_config"] = map_of(owner_key, json::string{router_});
  } else {
    row["description"] = owner_description(router_);
  }
  insert("Logical_Switch", std::move(row));
}

/// Returns the members of the switch's tunnel_key.
///
/// A switch whose new key is taken gives up its old one, which the vRouters have left. Otherwise two networks
/// that swap their keys would wait for each other for ever.
json::array Transaction::claim_tunnel_key(const std::string& network, const std::string& key) {
  TunnelKeys& keys = tables_->tunnel_keys();
  const std::string old_key = keys.of(network);
  if (key.empty() && !old_key.empty()) throw std::runtime_error{"the graph gives it no tunnel key"};
  json::array members;
  if (key.empty()) {
    shortfalls_.insert(lack_of_key(network));
    return members;
  }
  const std::int64_t number = number_up_to(0xFFFFFF, key, "VXLAN network identifier");
  if (const std::optional<std::string> rival = keys.rival(network, key)) {
    const std::string conflict = "conflict: tunnel key " + key + " belongs to " + switch_key(*rival);
    if (old_key.empty()) throw std::runtime_error{conflict};
    shortfalls_.insert(switch_key(network) + " has given up tunnel key " + old_key + "; " + conflict);
    keys.set(network, {});
    return members;
  }
  keys.set(network, key);
  if (key != old_key && !std::exchange(has_claimed_a_key_, true)) require_others_keys_unchanged();
  members.emplace_back(number);
  return members;
}

/// Another owner may take a key after the tables were read. Asking for each key would cost the device a scan
/// of the table each time, so this asks once about all switches of others.
void Transaction::require_others_keys_unchanged() {
  json::array not_ours = clause("description", "!=", json::string{owner_description(router_)});
  if (schema_->has("Logical_Switch", "other_config"))
    not_ours.push_back(json::array{"other_config", "excludes", map_of(owner_key, json::string{router_})});
  json::object wait = require_rows(Rows::none, "Logical_Switch", std::move(not_ours));
  wait["columns"] = json::array{"name", "tunnel_key"};
  wait["rows"] = tables_->others_switches();
  operations_.push_back(std::move(wait));
}

void Transaction::write_binding(const std::string& vlan, const std::string& port,
                                const Operation& operation) {
  const std::int64_t tag = number_up_to(4095, vlan, "VLAN tag");
  if (operation.object.value.empty()) throw std::runtime_error{"the graph puts more than one network on it"};
  BindingChanges& changes = bindings_[id_of(tables_->uuid_of(port_key(port)))];
  const auto old = tables_->objects().find(operation.key);
  if (old != tables_->objects().end() && operation.kind != Operation::Kind::create)
    changes.removed.push_back(json::array{tag, tables_->uuid_of(switch_key(old->second.value))});
  if (operation.kind != Operation::Kind::remove)
    changes.added.push_back(json::array{tag, tables_->uuid_of(switch_key(operation.object.value))});
}

/// A set of locators cannot be changed, and it and they vanish at the commit unless a row refers to them. So
/// all three are replaced together.
void Transaction::write_tunnels(const std::string& network, const Operation& operation) {
  const json::value& logical_switch = tables_->uuid_of(switch_key(network));
  delete_rows("Mcast_Macs_Remote", operation.key);
  std::set<std::string> addresses;
  if (operation.kind != Operation::Kind::remove) {
    addresses = lines_of(operation.object.value);
    json::array members;
    for (const std::string& address : addresses) members.push_back(locator_of(address));
    const json::value set = insert("Physical_Locator_Set", {{"locators", json::array{"set", members}}});
    insert("Mcast_Macs_Remote",
           {{"MAC", flooded_mac}, {"logical_switch", logical_switch}, {"locator_set", set}});
  }

  // The MAC addresses behind a hypervisor go with it, since nothing would show afterwards that they are ours.
  for (const std::string& address : std::exchange(tables_->flooded_addresses(network), addresses)) {
    if (addresses.contains(address) || !locators_.contains(address)) continue;
    json::array behind_it = clause("logical_switch", "==", logical_switch);
    behind_it.push_back(json::array{"locator", "==", locators_.at(address)});
    operations_.push_back(operation_on("Ucast_Macs_Remote", "delete", std::move(behind_it)));
  }
}

void Transaction::write_mac(const std::string& mac, const std::string& address, const std::string& network,
                            const Operation& operation) {
  if (operation.kind == Operation::Kind::remove) return delete_rows("Ucast_Macs_Remote", operation.key);
  check_mac(mac);
  delete_rows("Ucast_Macs_Remote", mac_key(mac, anywhere, network));
  if (!tables_->flooded_addresses(network).contains(address)) {
    shortfalls_.insert(tunnels_key(network) + " lack " + address + ", so its MAC addresses are left out");
    return;
  }
  insert("Ucast_Macs_Remote", {{"MAC", mac},
                               {"logical_switch", tables_->uuid_of(switch_key(network))},
                               {"locator", locator_of(address)}});
}

json::value Transaction::locator_of(const std::string& address) {
  if (in_addr parsed{}; inet_pton(AF_INET, address.c_str(), &parsed) != 1)
    throw std::runtime_error{"'" + address + "' is no IPv4 address"};
  json::value& locator = locators_[address];
  if (locator.is_null())
    locator = insert("Physical_Locator", {{"encapsulation_type", "vxlan_over_ipv4"}, {"dst_ip", address}});
  return locator;
}

json::value Transaction::insert(std::string_view table, json::object row) {
  const std::string name = "row" + std::to_string(operations_.size());
  operations_.push_back(
      json::object{{"op", "insert"}, {"table", table}, {"row", std::move(row)}, {"uuid-name", name}});
  return json::array{"named-uuid", name};
}

/// By their UUIDs, which is the only kind of condition that costs the device no scan of the table.
void Transaction::delete_rows(std::string_view table, const std::string& key) {
  for (const json::value& uuid : tables_->rows_of(key))
    operations_.push_back(operation_on(table, "delete", clause("_uuid", "==", uuid)));
}

}  // namespace ifmap_v1::l2gw
