#include "tables.hpp"

#include <span>
#include <stdexcept>

#include <boost/algorithm/string/join.hpp>
#include <boost/json/serialize.hpp>

#include "keys.hpp"

namespace l2gw {
namespace {

namespace json = boost::json;

std::string text_of(const json::value& value) { return std::string{value.as_string()}; }
/// Of `["uuid", "..."]`.
std::string id_of(const json::value& uuid) { return text_of(uuid.at(1)); }

/// OVSDB writes a set of one as the element alone.
std::span<const json::value> members_of(const json::value& set) {
  if (!set.is_array() || set.at(0) != "set") return {&set, 1};
  return {set.at(1).as_array().data(), set.at(1).as_array().size()};
}

}  // namespace

json::object Tables::columns() {
  return {{"Logical_Switch", json::array{"name", "tunnel_key", "other_config"}},
          {"Physical_Port", json::array{"name", "vlan_bindings"}},
          {"Mcast_Macs_Remote", json::array{"MAC", "logical_switch", "locator_set"}},
          {"Physical_Locator_Set", json::array{"locators"}},
          {"Physical_Locator", json::array{"dst_ip", "tunnel_key"}}};
}

json::array Tables::selects() {
  json::array selects;
  for (auto& [table, names] : columns()) {
    names.as_array().emplace_back("_uuid");
    selects.push_back(
        json::object{{"op", "select"}, {"table", table}, {"where", json::array{}}, {"columns", names}});
  }
  return selects;
}

Tables::Tables(const json::array& results, const std::string& router) {
  const auto rows = [&](std::size_t table) -> const json::array& {
    if (!results.at(table).as_object().contains("rows"))
      throw std::runtime_error{"the device refused a read: " + json::serialize(results[table])};
    return results[table].at("rows").as_array();
  };
  add_switches(rows(0), router);
  add_ports(rows(1));
  add_tunnels(rows(2), rows(3), rows(4));
}

const json::value& Tables::uuid_of(const std::string& key) const {
  const auto found = uuids_.find(key);
  if (found == uuids_.end()) throw std::runtime_error{key + " has gone from the device"};
  return found->second;
}

void Tables::add_switches(const json::array& rows, const std::string& router) {
  const json::value mark = json::array{owner_key, router};
  for (const json::value& row : rows) {
    const Switch found{text_of(row.at("name")),
                       std::ranges::count(pairs_in(row.at("other_config")), mark) > 0};
    const std::span<const json::value> tunnel_key = members_of(row.at("tunnel_key"));
    objects_[switch_key(found.name)] = {
        .value = tunnel_key.empty() ? "" : json::serialize(tunnel_key.front()), .is_ours = found.is_ours};
    if (found.is_ours) uuids_[switch_key(found.name)] = row.at("_uuid");
    switches_[id_of(row.at("_uuid"))] = found;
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
    objects_[port_key(port)] = {.is_ours = false};
    uuids_[port_key(port)] = row.at("_uuid");
    for (const json::value& binding : pairs_in(row.at("vlan_bindings"))) {
      const Switch& bound = switches_.at(id_of(binding.at(1)));
      objects_[binding_key(json::serialize(binding.at(0)), port)] = {
          bound.name, {switch_key(bound.name)}, bound.is_ours && is_unique};
    }
  }
}

void Tables::add_tunnels(const json::array& macs, const json::array& sets, const json::array& locators) {
  std::map<std::string, std::string> address_of;
  for (const json::value& row : locators) {
    const bool is_plain = members_of(row.at("tunnel_key")).empty();
    address_of[id_of(row.at("_uuid"))] = text_of(row.at("dst_ip")) + (is_plain ? "" : " with a tunnel key");
    if (is_plain) locators_[text_of(row.at("dst_ip"))] = row.at("_uuid");
  }
  std::map<std::string, std::set<std::string>> addresses_in;
  for (const json::value& row : sets) {
    for (const json::value& locator : members_of(row.at("locators")))
      addresses_in[id_of(row.at("_uuid"))].insert(address_of.at(id_of(locator)));
  }
  for (const json::value& row : macs) {
    if (row.at("MAC") != flooded_mac) continue;
    const Switch& flooded = switches_.at(id_of(row.at("logical_switch")));
    const std::string addresses = boost::join(addresses_in.at(id_of(row.at("locator_set"))), "\n");
    const auto [entry, is_first] = objects_.insert(
        {tunnels_key(flooded.name), {addresses, {switch_key(flooded.name)}, flooded.is_ours}});
    if (!is_first) entry->second.value = "in more than one row";
  }
}

}  // namespace l2gw
