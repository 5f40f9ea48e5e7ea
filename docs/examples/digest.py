#!/usr/bin/python3
"""Prints the hash of each value in an XML dump, and then their sum, which is the digest.

It follows docs/digest.md and shares no code with the library. It takes the root to reach every item.
"""

import ipaddress
import sys
from collections.abc import Iterator
from xml.etree.ElementTree import Element, parse
from xml.sax.saxutils import escape

import xxhash

Node = tuple[str, str]

XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
MARKER = "{urn:ifmap-client:end-of-rib:1}end-of-rib"
OPERATIONAL = {"ifmap-cardinality", "ifmap-publisher-id", "ifmap-timestamp", "ifmap-timestamp-fraction"}
IN_TEXT = {"\r": "&#13;"}
IN_ATTRIBUTES = IN_TEXT | {'"': "&quot;", "\t": "&#9;", "\n": "&#10;"}


def split_name(name: str) -> tuple[str, str]:
    """The namespace and the local name."""
    namespace, _, local = name.removeprefix("{").rpartition("}")
    return ("", "xml:" + local) if namespace == XML_NAMESPACE else (namespace, local)


def attribute(name: str, value: str) -> str:
    return f' {name}="{escape(value, IN_ATTRIBUTES)}"'


def canonical_attributes(attributes: dict[str, str]) -> str:
    text = ""
    prefixes = {"": ""}
    for (namespace, name), value in sorted((split_name(key), value) for key, value in attributes.items()):
        if namespace not in prefixes:
            text += attribute(f"xmlns:n{len(prefixes)}", namespace)
            prefixes[namespace] = f"n{len(prefixes)}:"
        text += attribute(prefixes[namespace] + name, value)
    return text


def canonical_content(parent: Element, parent_namespace: str) -> str:
    def text_of(text: str | None) -> str:
        if text is None or (len(parent) > 0 and not text.strip(" \t\n")):
            return ""
        return escape(text, IN_TEXT)

    content = text_of(parent.text)
    for child in parent:
        namespace, name = split_name(child.tag)
        declaration = "" if namespace == parent_namespace else attribute("xmlns", namespace)
        tag = name + declaration + canonical_attributes(child.attrib)
        inner = canonical_content(child, namespace)
        content += (f"<{tag}>{inner}</{name}>" if inner else f"<{tag}/>") + text_of(child.tail)
    return content


def without_separators(text: str) -> str:
    return text.replace("~", "~0").replace("%", "~1").replace(":", "~2")


def node_of(identifier: Element) -> Node:
    """As the table in docs/graph.md has it."""
    kind = identifier.tag
    name = identifier.get("name", "")
    domain = identifier.get("administrative-domain", "")
    definition = identifier.get("other-type-definition", "")
    if definition == "extended" and name.startswith("contrail:") and not domain:
        _, kind, name = name.split(":", 2)
        return kind, name
    if kind == "identity":
        other = without_separators(definition) + ":" if identifier.attrib["type"] == "other" else ""
        name = f"{identifier.attrib['type']}:{other}{name}"
    elif kind == "device":
        name = identifier[0].text or ""
        domain = "aik-name" if identifier[0].tag == "aik-name" else ""
    elif kind == "mac-address":
        name = identifier.attrib["value"].lower()
    elif kind == "ip-address":
        address = ipaddress.ip_address(identifier.attrib["value"])
        groups = (f"{int(group, 16):x}" for group in address.exploded.split(":"))
        name = ":".join(groups) if address.version == 6 else str(address)
    return kind, (f"{name}%{without_separators(domain)}" if domain or "%" in name else name)


def records_in(item: Element) -> Iterator[list[str]]:
    """The nine fields of each value."""
    ends = sorted(node_of(child) for child in item if child.tag != "metadata") + [("", "")]
    for value in item.iterfind("metadata/*"):
        if value.tag == MARKER:
            continue
        attributes = {name: text for name, text in value.attrib.items() if name not in OPERATIONAL}
        yield [*ends[0], *ends[1], *split_name(value.tag), value.attrib["ifmap-cardinality"],
               canonical_attributes(attributes), canonical_content(value, "")]


def main(path: str) -> None:
    digest = 0
    for item in parse(path).iter("resultItem"):
        for record in records_in(item):
            own = xxhash.xxh64("".join(field + "\0" for field in record).encode()).intdigest()
            digest = (digest + own) % 2**64
            print(f"{own:016x}", "|".join(record))
    print(f"{digest:016x}")


if __name__ == "__main__":
    main(sys.argv[1])
