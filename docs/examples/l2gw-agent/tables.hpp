#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "ifmap/reconcile/device.hpp"

namespace l2gw {

/// The key in a Logical_Switch's other_config that says whose it is. Its value is the physical router.
inline constexpr const char* owner_key = "l2gw-agent:router";
inline constexpr const char* flooded_mac = "unknown-dst";
inline constexpr const char* encapsulation = "vxlan_over_ipv4";

/// The pairs of an OVSDB map.
inline const boost::json::array& pairs_in(const boost::json::value& map) { return map.at(1).as_array(); }

/// What one transaction has read from a device.
class Tables {
 public:
  /// By table.
  static boost::json::object columns();
  static boost::json::array selects();

  /// `results` answer selects().
  Tables(const boost::json::array& results, const std::string& router);

  [[nodiscard]] const ifmap::reconcile::Objects& objects() const { return objects_; }
  /// The UUID of a port or of one of our switches. Throws if there is none with this key.
  [[nodiscard]] const boost::json::value& uuid_of(const std::string& key) const;
  /// By address. The schema allows only one for each, so they are shared with whoever has made them.
  [[nodiscard]] const std::map<std::string, boost::json::value>& locators() const { return locators_; }

 private:
  struct Switch {
    std::string name;
    bool is_ours;
  };

  void add_switches(const boost::json::array& rows, const std::string& router);
  void add_ports(const boost::json::array& rows);
  void add_tunnels(const boost::json::array& macs, const boost::json::array& sets,
                   const boost::json::array& locators);

  ifmap::reconcile::Objects objects_;
  std::map<std::string, boost::json::value> uuids_;
  std::map<std::string, boost::json::value> locators_;
  std::map<std::string, Switch> switches_;  ///< By UUID.
};

}  // namespace l2gw
