#include "ifmap/l2gw/tables.hpp"

#include <algorithm>
#include <stdexcept>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/json/serialize.hpp>

#include "ifmap/l2gw/keys.hpp"
#include "ifmap/l2gw/notation.hpp"

namespace ifmap_v1::l2gw {
namespace {

namespace json = boost::json;
using reconcile::Operation;

/// Nothing for a column that the schema lacks, as for one that is empty.
std::span<const json::value> members_at(const json::value& row, std::string_view column) {
  const json::value* set = row.as_object().if_contains(column);
  return set == nullptr ? std::span<const json::value>{} : members_of(*set);
}

bool is_owned_by(const std::string& router, const json::value& row) {
  if (text_of(row.at("description")) == owner_description(router)) return true;
  const json::value* settings = row.as_object().if_contains("other_config");
  const json::value mark = json::array{owner_key, router};
  return settings != nullptr && std::ranges::count(pairs_in(*settings), mark) > 0;
}

/// The rows of each table in `wanted`, with their UUIDs.
std::map<std::string, json::array> read_tables(Ovsdb& database, const json::object& wanted) {
  json::array selects;
  for (auto& [table, columns] : database.schema().existing(wanted)) {
    columns.as_array().emplace_back("_uuid");
    selects.push_back(select(table, columns.as_array()));
  }
  std::vector<json::array> rows = database.read(std::move(selects));
  std::map<std::string, json::array> by_table;
  for (std::size_t index = 0; const auto& entry : wanted) by_table[entry.key()] = std::move(rows.at(index++));
  return by_table;
}

}  // namespace

Locators read_locators(Ovsdb& database) {
  constexpr const char* table = "Physical_Locator";
  json::object wanted;
  wanted[table] = Tables::columns().at(table);
  const auto rows = read_tables(database, wanted);
  Locators locators;
  for (const json::value& row : rows.at(table)) {
    if (members_at(row, "tunnel_key").empty()) locators[text_of(row.at("dst_ip"))] = row.at("_uuid");
  }
  return locators;
}

json::object Tables::columns() {
  return {{"Logical_Switch",
           json::array{"name", "tunnel_key", "replication_mode", "description", "other_config"}},
          {"Physical_Switch", json::array{"name", "switch_fault_status"}},
          {"Physical_Port", json::array{"name", "vlan_bindings", "port_fault_status"}},
          {"Mcast_Macs_Remote", json::array{"MAC", "logical_switch", "locator_set"}},
          {"Ucast_Macs_Remote", json::array{"MAC", "logical_switch", "locator"}},
          {"Physical_Locator_Set", json::array{"locators"}},
          {"Physical_Locator", json::array{"dst_ip", "tunnel_key"}}};
}

Tables::Tables(Ovsdb& database, const std::string& router) {
  const auto rows = read_tables(database, columns());
  AddressOf address_of;
  for (const json::value& row : rows.at("Physical_Locator")) {
    address_of[id_of(row.at("_uuid"))] =
        text_of(row.at("dst_ip")) + (members_at(row, "tunnel_key").empty() ? "" : " with a tunnel key");
  }
  add_switches(rows.at("Logical_Switch"), router);
  note_shared_keys();
  add_ports(rows.at("Physical_Port"));
  add_tunnels(rows.at("Mcast_Macs_Remote"), rows.at("Physical_Locator_Set"), address_of);
  add_macs(rows.at("Ucast_Macs_Remote"), address_of);
  add_faults("physical switch", rows.at("Physical_Switch"), "switch_fault_status");
  add_faults("port", rows.at("Physical_Port"), "port_fault_status");
}

const json::value& Tables::uuid_of(const std::string& key) const {
  if (rows_of(key).empty()) throw std::runtime_error{key + " has gone from the device"};
  return rows_of(key).front();
}

std::span<const json::value> Tables::rows_of(const std::string& key) const {
  const auto found = uuids_.find(key);
  return found == uuids_.end() ? std::span<const json::value>{} : found->second;
}

std::set<std::string>& Tables::flooded_addresses(const std::string& network) {
  return switches_.at(id_of(uuid_of(switch_key(network)))).flooded_addresses;
}

void Tables::note_written(std::span<const Operation> batch) {
  for (const Operation& operation : batch) written_.insert(operation.key);
}

bool Tables::can_serve(std::span<const Operation> batch) const {
  const auto is_written = [this](const std::string& key) { return written_.contains(key); };
  return std::ranges::none_of(batch, [&](const Operation& operation) {
    return is_written(operation.key) || std::ranges::any_of(operation.object.needs, is_written);
  });
}

void Tables::add_switches(const json::array& rows, const std::string& router) {
  for (const json::value& row : rows) {
    const Switch found{text_of(row.at("name")), is_owned_by(router, row)};
    const std::span<const json::value> tunnel_key = members_of(row.at("tunnel_key"));
    std::string value = tunnel_key.empty() ? "" : json::serialize(tunnel_key.front());
    tunnel_keys_.set(found.name, value, found.is_ours);
    const json::value* mode = row.as_object().if_contains("replication_mode");
    if (mode != nullptr && std::ranges::count(members_of(*mode), json::value(flood_to_all)) == 0)
      value += ", flooding to one";
    objects_[switch_key(found.name)] = {.value = value, .is_ours = found.is_ours};
    if (found.is_ours && tunnel_key.empty()) faults_.insert(lack_of_key(found.name));
    if (found.is_ours) uuids_[switch_key(found.name)].push_back(row.at("_uuid"));
    if (!found.is_ours)
      others_switches_.push_back(json::object{{"name", found.name}, {"tunnel_key", row.at("tunnel_key")}});
    switches_[id_of(row.at("_uuid"))] = found;
  }
}

/// A second one of ours is made to differ from what is desired, and so gives the key up. Another's stays.
void Tables::note_shared_keys() {
  for (const auto& [uuid, each] : switches_) {
    const std::string key = tunnel_keys_.of(each.name);
    const std::optional<std::string> first = tunnel_keys_.rival(each.name, key);
    if (first && each.is_ours) {
      objects_[switch_key(each.name)].value += ", shared";
    } else if (first && objects_[switch_key(*first)].is_ours) {
      faults_.insert(switch_key(*first) + " shares tunnel key " + key + " with " + switch_key(each.name) +
                     ", which is not ours");
    }
  }
}

/// A binding is ours if its switch is. On ports that share a name nothing is touched, since either could be
/// meant.
void Tables::add_ports(const json::array& rows) {
  std::multiset<std::string> names;
  for (const json::value& row : rows) names.insert(text_of(row.at("name")));
  for (const json::value& row : rows) {
    const bool is_unique = names.count(text_of(row.at("name"))) == 1;
    const std::string port = text_of(row.at("name")) + (is_unique ? "" : " (" + id_of(row.at("_uuid")) + ")");
    add_row(port_key(port), row, {.is_ours = false});
    for (const json::value& binding : pairs_in(row.at("vlan_bindings"))) {
      const Switch& bound = switches_.at(id_of(binding.at(1)));
      objects_[binding_key(json::serialize(binding.at(0)), port)] = {
          bound.name, {switch_key(bound.name)}, bound.is_ours && is_unique};
    }
  }
}

void Tables::add_tunnels(const json::array& rows, const json::array& sets, const AddressOf& address_of) {
  std::map<std::string, std::set<std::string>> addresses_in;
  for (const json::value& row : sets) {
    for (const json::value& locator : members_of(row.at("locators")))
      addresses_in[id_of(row.at("_uuid"))].insert(address_of.at(id_of(locator)));
  }
  for (const json::value& row : rows) {
    if (row.at("MAC") != flooded_mac) continue;
    Switch& flooded = switches_.at(id_of(row.at("logical_switch")));
    const std::set<std::string>& addresses = addresses_in.at(id_of(row.at("locator_set")));
    flooded.flooded_addresses.insert(addresses.begin(), addresses.end());
    add_row(tunnels_key(flooded.name), row,
            {boost::join(addresses, "\n"), {switch_key(flooded.name)}, flooded.is_ours});
  }
}

/// These rows have no room for a mark. One is ours if it is on our switch and leads to a hypervisor that the
/// switch floods to, so that removing it cuts no traffic. Any other is no object, and so stays until the
/// graph names its MAC address.
void Tables::add_macs(const json::array& rows, const AddressOf& address_of) {
  std::map<std::string, std::string> ours;  // With the key of all rows for its MAC address.
  for (const json::value& row : rows) {
    const Switch& owner = switches_.at(id_of(row.at("logical_switch")));
    if (!owner.is_ours) continue;
    const std::string mac = boost::to_lower_copy(text_of(row.at("MAC")));
    const std::string& address = address_of.at(id_of(row.at("locator")));
    uuids_[mac_key(mac, anywhere, owner.name)].push_back(row.at("_uuid"));
    if (!owner.flooded_addresses.contains(address)) continue;
    add_row(mac_key(mac, address, owner.name), row, {.needs = {switch_key(owner.name)}});
    ours[mac_key(mac, address, owner.name)] = mac_key(mac, anywhere, owner.name);
  }
  for (const auto& [key, all_rows] : ours) {
    if (rows_of(all_rows).size() > 1) objects_[key].value = "in more than one row";
  }
}

void Tables::add_row(const std::string& key, const json::value& row, const reconcile::Object& object) {
  std::vector<json::value>& uuids = uuids_[key];
  uuids.push_back(row.at("_uuid"));
  objects_[key] = object;
  if (uuids.size() > 1) objects_[key].value = "in more than one row";
}

void Tables::add_faults(const std::string& kind, const json::array& rows, std::string_view column) {
  for (const json::value& row : rows) {
    for (const json::value& fault : members_at(row, column))
      faults_.insert(kind + " " + text_of(row.at("name")) + " reports the fault " + text_of(fault));
  }
}

}  // namespace ifmap_v1::l2gw
