#pragma once

#include "ifmap/l2gw/tables.hpp"

namespace ifmap_v1::l2gw {

/// Turns operations on objects into operations on rows. Each of those can hit only a row that is ours, even
/// if it reaches the device late.
class Transaction {
 public:
  /// It updates `tables` with each object that is added, so they are wrong if it is then not committed.
  Transaction(Tables& tables, Locators locators, const Schema& schema, std::string router)
      : tables_{&tables}, locators_{std::move(locators)}, schema_{&schema}, router_{std::move(router)} {}

  /// Throws if the object cannot be written.
  void add(const reconcile::Operation& operation);
  /// Of the operations so far.
  [[nodiscard]] std::size_t size() const { return operations_.size(); }
  /// What it leaves undone although it succeeds.
  [[nodiscard]] const std::set<std::string>& shortfalls() const { return shortfalls_; }
  boost::json::array finish();

 private:
  /// Pairs of a VLAN and a switch.
  struct BindingChanges {
    boost::json::array removed;
    boost::json::array added;
  };

  void write_switch(const std::string& network, const reconcile::Operation& operation);
  boost::json::array claim_tunnel_key(const std::string& network, const std::string& key);
  void require_others_keys_unchanged();
  void write_binding(const std::string& vlan, const std::string& port, const reconcile::Operation& operation);
  void write_tunnels(const std::string& network, const reconcile::Operation& operation);
  void write_mac(const std::string& mac, const std::string& address, const std::string& network,
                 const reconcile::Operation& operation);

  /// These two return how the rest of the transaction can refer to the row.
  boost::json::value locator_of(const std::string& address);
  boost::json::value insert(std::string_view table, boost::json::object row);
  void delete_rows(std::string_view table, const std::string& key);

  Tables* tables_;
  Locators locators_;
  const Schema* schema_;
  std::string router_;
  boost::json::array operations_;
  /// By the port's UUID. The device copies a port's whole map for each mutation, so they go as one.
  std::map<std::string, BindingChanges> bindings_;
  std::set<std::string> shortfalls_;
  bool has_claimed_a_key_ = false;
};

}  // namespace ifmap_v1::l2gw
