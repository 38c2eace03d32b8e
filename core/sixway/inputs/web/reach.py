"""Which network an IP address is in. Nothing here connects to anything."""

from enum import Enum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network


class Scope(Enum):
    PUBLIC = "public"
    LOOPBACK = "loopback"
    PRIVATE = "private"
    """An intranet, or anything else that is not on the public internet."""
    BARRED = "barred"
    """No pages are there, but a cloud's keys may be."""


_CLOUD_SERVICES = {
    *map(ip_address, ("168.63.129.16", "100.100.100.200", "192.0.0.192", "fd00:ec2::254"))
}
_GLOBAL_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Tunnels and special ranges, some of which `is_global` lets pass in some versions of Python.
_SPECIAL = [
    *map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20"))
]
_ISATAP = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


def scope_of(text: str) -> Scope:
    try:
        address = ip_address(text)
    except ValueError:
        return Scope.BARRED
    if isinstance(address, IPv6Address):
        address = IPv6Address(address.packed)  # Without its zone.
        if address.ipv4_mapped or address in _NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address.packed[8:12] in _ISATAP and not address.is_link_local:
            return Scope.PRIVATE
    if address.is_link_local or address.is_multicast or address in _CLOUD_SERVICES:
        return Scope.BARRED
    if address.is_loopback or address.is_unspecified:
        return Scope.LOOPBACK
    is_routed = address.is_global and (address.version == 4 or address in _GLOBAL_UNICAST)
    is_special = any(address in network for network in _SPECIAL)
    return Scope.PUBLIC if is_routed and not is_special else Scope.PRIVATE
