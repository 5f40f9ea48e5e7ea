#include <utility>

#include "ifmap/contrail_share.hpp"

namespace ifmap_v1 {

// A type that is not listed is where the walk ends, such as a routing instance or an instance IP.
db::Walk contrail_share(std::string router) {
  db::Walk walk{.start = {"virtual-router", std::move(router)}, .all_links = true};
  auto& from = walk.follow;

  from["virtual-router"] = {"global-system-config-virtual-router", "physical-router-virtual-router",
                            "provider-attachment-virtual-router", "virtual-router-virtual-machine"};

  // Settings that every vRouter gets.
  from["global-system-config"] = {"global-system-config-global-qos-config",
                                  "global-system-config-global-vrouter-config",
                                  "qos-config-global-system-config"};
  from["global-qos-config"] = {"global-qos-config-forwarding-class", "global-qos-config-qos-config",
                               "global-qos-config-qos-queue"};
  from["forwarding-class"] = {"forwarding-class-qos-queue"};

  // Its machines, and their ports.
  from["virtual-machine"] = {"virtual-machine-interface-virtual-machine", "virtual-machine-service-instance"};
  from["virtual-machine-interface"] = {"alias-ip-virtual-machine-interface",
                                       "bgpaas-virtual-machine-interface",
                                       "customer-attachment-virtual-machine-interface",
                                       "floating-ip-virtual-machine-interface",
                                       "instance-ip-virtual-machine-interface",
                                       "service-port-health-check",
                                       "subnet-virtual-machine-interface",
                                       "virtual-machine-interface-bgp-router",
                                       "virtual-machine-interface-qos-config",
                                       "virtual-machine-interface-route-table",
                                       "virtual-machine-interface-routing-instance",
                                       "virtual-machine-interface-security-group",
                                       "virtual-machine-interface-sub-interface",
                                       "virtual-machine-interface-virtual-network",
                                       "virtual-machine-virtual-machine-interface"};
  from["security-group"] = {"security-group-access-control-list"};
  from["bgp-as-a-service"] = {"bgpaas-bgp-router"};
  from["bgp-router"] = {"instance-bgp-router", "physical-router-bgp-router"};

  // Their networks. A floating or alias address also brings the network of its pool.
  from["virtual-network"] = {"virtual-network-access-control-list", "virtual-network-alias-ip-pool",
                             "virtual-network-floating-ip-pool",    "virtual-network-network-ipam",
                             "virtual-network-qos-config",          "virtual-network-routing-instance"};
  from["floating-ip"] = {"floating-ip-pool-floating-ip"};
  from["floating-ip-pool"] = {"virtual-network-floating-ip-pool"};
  from["alias-ip"] = {"alias-ip-pool-alias-ip"};
  from["alias-ip-pool"] = {"virtual-network-alias-ip-pool"};
  from["network-ipam"] = {"network-ipam-virtual-DNS"};
  from["virtual-DNS"] = {"virtual-DNS-virtual-DNS-record"};

  // Service machines.
  from["service-instance"] = {"service-instance-service-template"};
  from["service-template"] = {"domain-service-template"};
  from["domain"] = {"domain-namespace", "domain-virtual-DNS"};

  // The switches that a ToR agent manages.
  from["physical-router"] = {"physical-router-logical-interface", "physical-router-physical-interface",
                             "physical-router-virtual-network"};
  from["physical-interface"] = {"physical-interface-logical-interface"};
  from["logical-interface"] = {"logical-interface-virtual-machine-interface"};
  return walk;
}

}  // namespace ifmap_v1
