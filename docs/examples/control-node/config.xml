<pollResult><searchResult>
  <resultItem>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <identity name="contrail:bgp-router:control-1" type="other" other-type-definition="extended"/>
    <metadata><contrail:config-root-bgp-router/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:bgp-router:control-1" type="other" other-type-definition="extended"/>
    <identity name="contrail:bgp-router:gateway" type="other" other-type-definition="extended"/>
    <metadata><contrail:bgp-peering/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:bgp-router:gateway" type="other" other-type-definition="extended"/>
    <metadata><contrail:bgp-router-parameters><autonomous-system>64512</autonomous-system></contrail:bgp-router-parameters></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-router:compute-1" type="other" other-type-definition="extended"/>
    <metadata><contrail:config-root-virtual-router/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine:web" type="other" other-type-definition="extended"/>
    <metadata><contrail:config-root-virtual-machine/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine:web" type="other" other-type-definition="extended"/>
    <metadata><contrail:id-perms><uuid><uuid-mslong>0</uuid-mslong><uuid-lslong>1</uuid-lslong></uuid></contrail:id-perms></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine:web" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-machine-interface:web-eth0" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-machine/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:virtual-machine-interface:web-eth0" type="other" other-type-definition="extended"/>
    <identity name="contrail:virtual-network:red" type="other" other-type-definition="extended"/>
    <metadata><contrail:virtual-machine-interface-virtual-network/></metadata>
  </resultItem>
</searchResult></pollResult>
