#pragma once

#include "tables.hpp"

namespace l2gw {

inline boost::json::array map_of(boost::json::value key, boost::json::value value) {
  boost::json::array pairs;
  pairs.emplace_back(boost::json::array{std::move(key), std::move(value)});
  return {"map", std::move(pairs)};
}

/// A list of one condition or mutation, such as `[["name", "==", "red"]]`.
inline boost::json::array clause(std::string_view column, std::string_view verb, boost::json::value operand) {
  boost::json::array list;
  list.emplace_back(boost::json::array{column, verb, std::move(operand)});
  return list;
}

/// Turns operations on objects into operations on rows. Each of those can hit only a row that is ours, even
/// if it reaches the device late.
class Transaction {
 public:
  Transaction(const Tables& tables, std::string router)
      : tables_{&tables}, router_{std::move(router)}, locators_{tables.locators()} {}

  /// Throws if the object cannot be written.
  void add(const ifmap::reconcile::Operation& operation);
  [[nodiscard]] const boost::json::array& operations() const { return operations_; }

 private:
  void write_switch(const std::string& network, const ifmap::reconcile::Operation& operation);
  void write_binding(const std::string& vlan, const std::string& port,
                     const ifmap::reconcile::Operation& operation);
  void write_tunnels(const std::string& network, const ifmap::reconcile::Operation& operation);

  /// Returns how the rest of the transaction can refer to the row.
  boost::json::value insert(std::string_view table, boost::json::object row);
  void mutate_bindings(const std::string& port, std::string_view verb, std::int64_t vlan,
                       const std::string& network);

  const Tables* tables_;
  std::string router_;
  std::map<std::string, boost::json::value> locators_;
  boost::json::array operations_;
};

}  // namespace l2gw
