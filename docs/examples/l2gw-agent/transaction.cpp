#include "transaction.hpp"

#include <sstream>
#include <stdexcept>

#include <arpa/inet.h>

#include "common/number.hpp"
#include "keys.hpp"

namespace l2gw {
namespace {

namespace json = boost::json;
using ifmap::reconcile::Operation;

std::int64_t number_up_to(std::int64_t most, const std::string& text, const std::string& what) {
  const std::int64_t number = ifmap::number_in<std::uint32_t>(text).value_or(UINT32_MAX);
  if (number > most) throw std::runtime_error{"'" + text + "' is no " + what};
  return number;
}

}  // namespace

void Transaction::add(const Operation& operation) {
  const std::string& key = operation.key;
  const std::string rest = key.substr(key.find(' ') + 1);
  if (key == switch_key(rest)) return write_switch(rest, operation);
  if (key == tunnels_key(rest)) return write_tunnels(rest, operation);
  constexpr std::string_view between = " on ";
  write_binding(rest.substr(0, rest.find(between)), rest.substr(rest.find(between) + between.size()),
                operation);
}

void Transaction::write_switch(const std::string& network, const Operation& operation) {
  json::array ours = clause("name", "==", json::string{network});
  ours.push_back(json::array{"other_config", "includes", map_of(owner_key, json::string{router_})});
  if (operation.kind == Operation::Kind::remove)
    return operations_.push_back(
        json::object{{"op", "delete"}, {"table", "Logical_Switch"}, {"where", ours}});

  json::array tunnel_key;
  if (!operation.object.value.empty())
    tunnel_key.emplace_back(number_up_to(0xFFFFFF, operation.object.value, "VXLAN network identifier"));
  json::object row{{"tunnel_key", json::array{"set", tunnel_key}}};
  if (operation.kind == Operation::Kind::update)
    return operations_.push_back(
        json::object{{"op", "update"}, {"table", "Logical_Switch"}, {"where", ours}, {"row", row}});
  row["name"] = network;
  row["other_config"] = map_of(owner_key, json::string{router_});
  insert("Logical_Switch", std::move(row));
}

/// Deleting a pair takes only that very pair, and inserting one replaces none.
void Transaction::write_binding(const std::string& vlan, const std::string& port,
                                const Operation& operation) {
  const std::int64_t tag = number_up_to(4095, vlan, "VLAN tag");
  if (operation.object.value.empty()) throw std::runtime_error{"the graph puts more than one network on it"};
  const auto old = tables_->objects().find(operation.key);
  if (old != tables_->objects().end() && operation.kind != Operation::Kind::create)
    mutate_bindings(port, "delete", tag, old->second.value);
  if (operation.kind != Operation::Kind::remove) mutate_bindings(port, "insert", tag, operation.object.value);
}

/// A set of locators cannot be changed, and it and they vanish at the commit unless a row refers to them. So
/// all three are replaced together.
void Transaction::write_tunnels(const std::string& network, const Operation& operation) {
  const json::value& logical_switch = tables_->uuid_of(switch_key(network));
  json::array flooding = clause("logical_switch", "==", logical_switch);
  flooding.push_back(json::array{"MAC", "==", flooded_mac});
  operations_.push_back(json::object{{"op", "delete"}, {"table", "Mcast_Macs_Remote"}, {"where", flooding}});
  if (operation.kind == Operation::Kind::remove) return;

  json::array members;
  std::istringstream addresses{operation.object.value};
  for (std::string address; std::getline(addresses, address);) {
    if (in_addr parsed{}; inet_pton(AF_INET, address.c_str(), &parsed) != 1)
      throw std::runtime_error{"'" + address + "' is no IPv4 address"};
    json::value& locator = locators_[address];
    if (locator.is_null())
      locator = insert("Physical_Locator", {{"encapsulation_type", encapsulation}, {"dst_ip", address}});
    members.push_back(locator);
  }
  const json::value set = insert("Physical_Locator_Set", {{"locators", json::array{"set", members}}});
  insert("Mcast_Macs_Remote",
         {{"MAC", flooded_mac}, {"logical_switch", logical_switch}, {"locator_set", set}});
}

json::value Transaction::insert(std::string_view table, json::object row) {
  const std::string name = "row" + std::to_string(operations_.size());
  operations_.push_back(
      json::object{{"op", "insert"}, {"table", table}, {"row", std::move(row)}, {"uuid-name", name}});
  return json::array{"named-uuid", name};
}

void Transaction::mutate_bindings(const std::string& port, std::string_view verb, std::int64_t vlan,
                                  const std::string& network) {
  operations_.push_back(json::object{
      {"op", "mutate"},
      {"table", "Physical_Port"},
      {"where", clause("_uuid", "==", tables_->uuid_of(port_key(port)))},
      {"mutations", clause("vlan_bindings", verb, map_of(vlan, tables_->uuid_of(switch_key(network))))}});
}

}  // namespace l2gw
