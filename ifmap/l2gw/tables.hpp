#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ifmap/l2gw/ovsdb.hpp"
#include "ifmap/l2gw/tunnel_keys.hpp"
#include "ifmap/reconcile/device.hpp"

namespace ifmap_v1::l2gw {

/// The key in a Logical_Switch's other_config that says whose it is. Its value is the physical router.
inline constexpr const char* owner_key = "l2gw-agent:router";
/// Before schema 1.5.1 that column does not exist, and the description says it.
inline std::string owner_description(const std::string& router) { return owner_key + ("=" + router); }

inline constexpr const char* flooded_mac = "unknown-dst";
/// In the other mode a device floods to only one of the hypervisors, and leaves the rest to that one.
inline constexpr const char* flood_to_all = "source_node";

/// In a mac_key() for Tables::rows_of(), in place of the address.
inline constexpr const char* anywhere = "any address";

inline std::string lack_of_key(const std::string& network) {
  return "switch " + network + " has no tunnel key, and so reaches no hypervisor";
}

/// The UUIDs of a device's locators, by address. The schema allows only one for each, so they are shared with
/// whoever has made them.
using Locators = std::map<std::string, boost::json::value>;
Locators read_locators(Ovsdb& database);

/// What one transaction has read from a device.
class Tables {
 public:
  /// All that matter, by table. An old schema lacks some.
  static boost::json::object columns();

  Tables(Ovsdb& database, const std::string& router);

  [[nodiscard]] const reconcile::Objects& objects() const { return objects_; }
  /// What the device itself complains of, and what is wrong there that no write of ours can mend.
  [[nodiscard]] const std::set<std::string>& faults() const { return faults_; }

  /// The UUID of a port or of one of our switches. Throws if there is none with this key.
  [[nodiscard]] const boost::json::value& uuid_of(const std::string& key) const;
  /// The UUIDs of all rows for this key of a MAC address or of tunnels.
  [[nodiscard]] std::span<const boost::json::value> rows_of(const std::string& key) const;
  /// The name and the tunnel key of each switch that is not ours, as rows.
  [[nodiscard]] const boost::json::array& others_switches() const { return others_switches_; }

  // A transaction keeps these two current.
  /// The hypervisors that one of our switches floods to.
  [[nodiscard]] std::set<std::string>& flooded_addresses(const std::string& network);
  [[nodiscard]] TunnelKeys& tunnel_keys() { return tunnel_keys_; }

  // Reading all again for each batch would take quadratic time, so it is put off until it matters.
  void note_written(std::span<const reconcile::Operation> batch);
  [[nodiscard]] bool can_serve(std::span<const reconcile::Operation> batch) const;

 private:
  struct Switch {
    std::string name;
    bool is_ours;
    std::set<std::string> flooded_addresses = {};
  };
  using AddressOf = std::map<std::string, std::string>;  ///< By the locator's UUID.

  void add_switches(const boost::json::array& rows, const std::string& router);
  void note_shared_keys();
  void add_ports(const boost::json::array& rows);
  void add_tunnels(const boost::json::array& rows, const boost::json::array& sets,
                   const AddressOf& address_of);
  void add_macs(const boost::json::array& rows, const AddressOf& address_of);
  void add_row(const std::string& key, const boost::json::value& row, const reconcile::Object& object);
  void add_faults(const std::string& kind, const boost::json::array& rows, std::string_view column);

  reconcile::Objects objects_;
  std::set<std::string> faults_;
  std::map<std::string, std::vector<boost::json::value>> uuids_;
  std::map<std::string, Switch> switches_;  ///< By UUID.
  boost::json::array others_switches_;
  TunnelKeys tunnel_keys_;
  std::set<std::string> written_;
};

}  // namespace ifmap_v1::l2gw
