<searchResult>
  <!-- Three compute nodes, and a project -->
  <resultItem>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <identity name="contrail:global-system-config:default-global-system-config" type="other" other-type-definition="extended"/>
    <metadata><contrail:config-root-global-system-config/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:global-system-config:default-global-system-config" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-router:default-global-system-config:compute1" type="other" other-type-definition="extended"/>
    <metadata><contrail:global-system-config-virtual-router/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-router:default-global-system-config:compute1" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-router-ip-address>192.0.2.1</contrail:virtual-router-ip-address></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:global-system-config:default-global-system-config" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-router:default-global-system-config:compute2" type="other" other-type-definition="extended"/>
    <metadata><contrail:global-system-config-virtual-router/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-router:default-global-system-config:compute2" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-router-ip-address>192.0.2.2</contrail:virtual-router-ip-address></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:global-system-config:default-global-system-config" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-router:default-global-system-config:compute3" type="other" other-type-definition="extended"/>
    <metadata><contrail:global-system-config-virtual-router/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-router:default-global-system-config:compute3" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-router-ip-address>192.0.2.3</contrail:virtual-router-ip-address></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <identity name="contrail:domain:default-domain" type="other" other-type-definition="extended"/>
    <metadata><contrail:config-root-domain/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:domain:default-domain" type="other" other-type-definition="extended"/>
    <identity name="contrail:project:default-domain:demo" type="other" other-type-definition="extended"/>
    <metadata><contrail:domain-project/></metadata>
  </resultItem>

  <!-- The vRouters use the VXLAN identifiers that are configured -->
  <resultItem>
    <identity name="contrail:global-system-config:default-global-system-config" type="other" other-type-definition="extended"/>
    <identity name="contrail:global-vrouter-config:default-global-system-config:default-global-vrouter-config" type="other" other-type-definition="extended"/>
    <metadata><contrail:global-system-config-global-vrouter-config/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:global-vrouter-config:default-global-system-config:default-global-vrouter-config" type="other" other-type-definition="extended"/>
    <metadata><contrail:vxlan-network-identifier-mode>configured</contrail:vxlan-network-identifier-mode></metadata>
  </resultItem>

  <!-- Network red has a VXLAN identifier, and machines on compute1 and compute2 -->
  <resultItem>
    <identity name="contrail:project:default-domain:demo" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-network:default-domain:demo:red" type="other" other-type-definition="extended"/>
    <metadata><contrail:project-virtual-network/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-network:default-domain:demo:red" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-network-network-id>4</contrail:virtual-network-network-id></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-network:default-domain:demo:red" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-network-properties><vxlan-network-identifier>5001</vxlan-network-identifier></contrail:virtual-network-properties></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:web" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-network:default-domain:demo:red" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-network/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:web" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine:web" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-machine/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-router:default-global-system-config:compute1" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine:web" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-router-virtual-machine/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:db" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-network:default-domain:demo:red" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-network/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:db" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine:db" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-machine/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-router:default-global-system-config:compute2" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine:db" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-router-virtual-machine/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:web" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-mac-addresses><mac-address>02:00:00:00:00:0a</mac-address></contrail:virtual-machine-interface-mac-addresses></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:db" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-mac-addresses><mac-address>02:00:00:00:00:0b</mac-address></contrail:virtual-machine-interface-mac-addresses></metadata>
  </resultItem>

  <!-- Network blue has only its network id, and a machine on compute2 -->
  <resultItem>
    <identity name="contrail:project:default-domain:demo" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-network:default-domain:demo:blue" type="other" other-type-definition="extended"/>
    <metadata><contrail:project-virtual-network/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-network:default-domain:demo:blue" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-network-network-id>5</contrail:virtual-network-network-id></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:cache" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-network:default-domain:demo:blue" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-network/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:cache" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine:cache" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-machine/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-router:default-global-system-config:compute2" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine:cache" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-router-virtual-machine/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:cache" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-mac-addresses><mac-address>02:00:00:00:00:0c</mac-address></contrail:virtual-machine-interface-mac-addresses></metadata>
  </resultItem>

  <!-- The gateway -->
  <resultItem>
    <identity name="contrail:global-system-config:default-global-system-config" type="other" other-type-definition="extended"/>
    <identity name="contrail:physical-router:default-global-system-config:tor1" type="other" other-type-definition="extended"/>
    <metadata><contrail:global-system-config-physical-router/></metadata>
  </resultItem>

  <!-- Its port p1 carries red as VLAN 100 -->
  <resultItem>
    <identity name="contrail:physical-router:default-global-system-config:tor1" type="other" other-type-definition="extended"/>
    <identity name="contrail:physical-interface:default-global-system-config:tor1:port1" type="other" other-type-definition="extended"/>
    <metadata><contrail:physical-router-physical-interface/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:physical-interface:default-global-system-config:tor1:port1" type="other" other-type-definition="extended"/>
    <metadata><contrail:display-name>p1</contrail:display-name></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:physical-interface:default-global-system-config:tor1:port1" type="other" other-type-definition="extended"/>
    <identity name="contrail:logical-interface:default-global-system-config:tor1:port1:100" type="other" other-type-definition="extended"/>
    <metadata><contrail:physical-interface-logical-interface/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:logical-interface:default-global-system-config:tor1:port1:100" type="other" other-type-definition="extended"/>
    <metadata><contrail:logical-interface-vlan-tag>100</contrail:logical-interface-vlan-tag></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:logical-interface:default-global-system-config:tor1:port1:100" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:tor1-red" type="other" other-type-definition="extended"/>
    <metadata><contrail:logical-interface-virtual-machine-interface/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:tor1-red" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-network:default-domain:demo:red" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-network/></metadata>
  </resultItem>

  <!-- Its port p2 carries blue as VLAN 200 -->
  <resultItem>
    <identity name="contrail:physical-router:default-global-system-config:tor1" type="other" other-type-definition="extended"/>
    <identity name="contrail:physical-interface:default-global-system-config:tor1:port2" type="other" other-type-definition="extended"/>
    <metadata><contrail:physical-router-physical-interface/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:physical-interface:default-global-system-config:tor1:port2" type="other" other-type-definition="extended"/>
    <metadata><contrail:display-name>p2</contrail:display-name></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:physical-interface:default-global-system-config:tor1:port2" type="other" other-type-definition="extended"/>
    <identity name="contrail:logical-interface:default-global-system-config:tor1:port2:200" type="other" other-type-definition="extended"/>
    <metadata><contrail:physical-interface-logical-interface/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:logical-interface:default-global-system-config:tor1:port2:200" type="other" other-type-definition="extended"/>
    <metadata><contrail:logical-interface-vlan-tag>200</contrail:logical-interface-vlan-tag></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:logical-interface:default-global-system-config:tor1:port2:200" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:tor1-blue" type="other" other-type-definition="extended"/>
    <metadata><contrail:logical-interface-virtual-machine-interface/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:default-domain:demo:tor1-blue" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-network:default-domain:demo:blue" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-network/></metadata>
  </resultItem>
</searchResult>
