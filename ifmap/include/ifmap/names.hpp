#pragma once

#include <string>
#include <string_view>

#include "ifmap/db/item.hpp"

namespace ifmap_v1 {

inline constexpr const char* contrail_namespace = "http://www.contrailsystems.com/vnc_cfg.xsd";
/// Of `ip-mac` and the other metadata that the Trusted Computing Group defines.
inline constexpr const char* standard_namespace =
    "http://www.trustedcomputinggroup.org/2010/IFMAP-METADATA/2";

/// The root of Contrail's configuration.
inline db::NodeId config_root() { return {"config-root", "root"}; }

/// Reads `TYPE:NAME`, such as `virtual-network:default-domain:demo:red` or `ip-address:2001:db8::7`, and
/// brings addresses into the form that servers use. Throws std::invalid_argument.
db::NodeId parse_node(std::string_view text);
inline std::string to_string(const db::NodeId& node) { return node.type + ":" + node.name; }

/// Reads one metadata element. An undeclared `contrail:` prefix means Contrail's namespace, and the
/// cardinality is single unless the element says otherwise. Throws std::invalid_argument.
db::Metadata parse_metadata(std::string_view xml);

/// Single-valued metadata in Contrail's namespace that holds `text`, or nothing, as most links do.
db::Metadata contrail_metadata(std::string name, std::string_view text = {});

}  // namespace ifmap_v1
