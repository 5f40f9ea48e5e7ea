<?xml version="1.0" encoding="UTF-8"?>
<!-- Test vectors for the digest. docs/digest.md has the hash of each value. -->
<pollResult xmlns:m="urn:m" xmlns:p="urn:p" xmlns:q="urn:q">
<searchResult name="root">
  <resultItem>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <metadata>
      <m:label ifmap-cardinality="singleValue" ifmap-publisher-id="one" ifmap-timestamp="2026-01-01T00:00:00Z">red</m:label>
      <m:tag ifmap-cardinality="multiValue">twice</m:tag>
      <m:tag ifmap-cardinality="multiValue">twice</m:tag>
      <m:blank ifmap-cardinality="singleValue"> </m:blank>
      <m:text ifmap-cardinality="singleValue">Ä &quot;<![CDATA[<&>]]><!-- gone -->&#13;</m:text>
      <m:attributes ifmap-cardinality="singleValue" q:a="3" z='"&#9;&#10;' p:b="2" xml:lang="de" a="1"/>
      <m:nested ifmap-cardinality="singleValue">
        <a></a>
        <p:b y="2" x="1">
          <p:c>1</p:c> and <d/>
        </p:b>
      </m:nested>
    </metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:domain:default-domain" type="other" other-type-definition="extended"/>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <metadata><m:link ifmap-cardinality="singleValue"/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <ip-address value="2001:DB8::7" type="IPv6" administrative-domain="a:b"/>
    <metadata><m:link ifmap-cardinality="singleValue"/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <identity name="joe" type="username"/>
    <metadata><m:link ifmap-cardinality="singleValue"/></metadata>
  </resultItem>
  <resultItem>
    <identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>
    <device><name>100%</name></device>
    <metadata><m:link ifmap-cardinality="singleValue"/></metadata>
  </resultItem>
</searchResult>
</pollResult>
