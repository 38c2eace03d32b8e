"""Addresses, and the rule for what Sixway may reach.

An `Address` keeps its credentials apart from all that is shown. The `Network` finds the way to its
host: the IP addresses, their scope, and the proxy that the environment names. It looks names up,
but nothing here connects to a site.
"""

import asyncio
import os
import re
import socket
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import Enum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.request import getproxies_environment

from httpx import URL, InvalidURL

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.web.lists import with_scheme

_SECRET = re.compile(
    r"([?&;](?:(?:[\w.-]*[_.-])?(?:token|secret|password|passwd|signature|credential)"
    r"|(?:access|auth)token|(?:api|access)[_-]?key|auth|jwt|sig|pwd|(?:j|php)?sess(?:ion)?_?id)=)"
    r"[^&;#]+",
    re.IGNORECASE,
)
_MALFORMED = "It is not a well-formed address."

_CLOUD_SERVICES = {
    *map(ip_address, ("168.63.129.16", "100.100.100.200", "192.0.0.192", "fd00:ec2::254"))
}
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Tunnels and special ranges, some of which `is_global` lets pass in some versions of Python.
_SPECIAL = [
    *map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20"))
]
_ISATAP = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


@dataclass(frozen=True)
class Address:
    """A well-formed HTTP or HTTPS address."""

    url: URL = field(repr=False)
    """Without a user name, a password or a fragment."""
    login: str | None = field(default=None, repr=False)
    """The `Authorization` header for the user name and password that were typed in it."""
    public_only: bool = False
    """A public site led to it, so it may not be in a private network."""

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Return the address that a user wrote. Raises UserError, which never quotes the text."""
        url = _checked(None, with_scheme(text))
        pair = f"{url.username}:{url.password}".encode()
        login = f"Basic {b64encode(pair).decode()}" if url.userinfo else None
        return cls(_bare(url), login)

    @property
    def shown(self) -> str:
        """The address as it is stored and printed, with its secrets hidden."""
        return without_secrets(str(self.url))

    @property
    def host(self) -> str:
        """The host's name, with its port if that is not the usual one."""
        return self.url.netloc.decode()

    @property
    def port(self) -> int:
        """The port to connect to."""
        return self.url.port or (443 if self.url.scheme == "https" else 80)

    def leading_to(self, text: str, from_public: bool) -> "Address":
        """Return the address that a redirect or a sitemap here points to.

        A login never leaves its host, nor HTTPS. What a public site leads to must be public too.
        """
        url = _bare(_checked(self.url, text))
        stays = url.netloc == self.url.netloc and url.scheme in (self.url.scheme, "https")
        return Address(url, self.login if stays else None, self.public_only or from_public)

    def robots(self) -> "Address":
        """Return the address of its host's robots.txt."""
        return Address(self.url.copy_with(raw_path=b"/robots.txt"))


class Scope(Enum):
    """The kind of network that an IP address is in."""

    PUBLIC = "public"
    LOOPBACK = "loopback"
    PRIVATE = "private"
    """An intranet, or anything else that is not on the public internet."""
    BARRED = "barred"
    """No pages are there, but a cloud's keys may be."""


@dataclass(frozen=True)
class Place:
    """Where a name is: its IP addresses, all of one scope."""

    scope: Scope
    ips: tuple[str, ...]
    """IPv4 first. There are none for a name that only a proxy can look up."""

    def includes(self, ip: str) -> bool:
        """Return whether an IP address is in the scope that was checked."""
        return scope_of(ip) == self.scope


@dataclass(frozen=True)
class Proxy:
    """A proxy that the environment names."""

    name: str
    """What messages call it. They never quote its address, which may hold a password."""
    url: bytes = field(repr=False)


@dataclass(frozen=True)
class Route:
    """The checked way to a host, directly or through a proxy."""

    place: Place
    proxy: Proxy | None
    by_ip: bool
    """A proxy is given the IP address that was checked, and not a name to look up again."""

    @property
    def is_public(self) -> bool:
        """Whether the host is on the public internet."""
        return self.place.scope == Scope.PUBLIC


class Network:
    """The finder of routes for one fetch.

    A name is looked up once and keeps its scope, so no later answer can lead elsewhere.
    """

    def __init__(self, hosted: bool) -> None:
        self._hosted = hosted
        self._proxies = getproxies_environment()
        self._lookups: dict[str, asyncio.Task[list[str]]] = {}
        self._threads = ThreadPoolExecutor(limits.HOSTS_AT_ONCE, "sixway-names")

    async def route_to(self, address: Address) -> Route:
        """Return the way to an address. Raises UserError where it may not be asked."""
        name = address.url.raw_host.decode()
        proxy = self._proxy_for(address)
        place = await self.place_of(name)
        if place is None:
            if proxy is None:
                raise UserError(f"The name {name} was not found.")
            if self._hosted:
                raise UserError(
                    f"The name {name} was not found, so a hosted Sixway cannot check that it is "
                    "public, and does not pass it to the proxy."
                )
            place = Place(Scope.PUBLIC, ())  # Behind a proxy, public names are often unknown.
        if place.scope != Scope.PUBLIC and self._hosted:
            raise UserError("It is not a public address, and a hosted Sixway fetches no others.")
        if place.scope != Scope.PUBLIC and address.public_only:
            raise UserError("It is not a public address, and a public site may not lead to it.")
        if place.scope == Scope.BARRED:
            raise UserError("Link-local, multicast and cloud metadata addresses are never fetched.")
        return Route(place, proxy, by_ip=self._hosted)

    async def place_of(self, name: str) -> Place | None:
        """Return where a name is, or None if it is not found.

        A name with any public address is public, and its other addresses are never used.
        """
        if name not in self._lookups:
            self._lookups[name] = asyncio.create_task(self._look_up(name))
        scopes = {ip: scope_of(ip) for ip in await asyncio.shield(self._lookups[name])}
        for scope in Scope:
            if ips := [ip for ip in scopes if scopes[ip] == scope]:
                return Place(scope, tuple(sorted(ips, key=lambda ip: ":" in ip)))
        return None

    def close(self) -> None:
        """Stop looking names up, without waiting for those that are under way."""
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _look_up(self, name: str) -> list[str]:
        lookup = asyncio.wrap_future(self._threads.submit(resolve, name))
        try:
            return await asyncio.wait_for(lookup, limits.CONNECT_SECONDS)
        except (OSError, UnicodeError):
            return []

    def _proxy_for(self, address: Address) -> Proxy | None:
        exceptions = self._proxies.get("no", "").replace(",", " ").split()
        if any(_covers(entry, address) for entry in exceptions):
            return None
        for scheme in (address.url.scheme, "all"):
            if url := self._proxies.get(scheme, "").strip():
                return Proxy(f"the proxy that {scheme.upper()}_PROXY names", os.fsencode(url))
        return None


def resolve(name: str) -> list[str]:
    """Return the IP addresses that the system finds for a name."""
    return [str(found[4][0]) for found in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


def scope_of(text: str) -> Scope:
    """Return the kind of network that an IP address is in. What is no IP address is barred."""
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


def without_secrets(url: str) -> str:
    """Return the address with `hidden` for the value of each parameter such as `token`."""
    return _SECRET.sub(r"\1hidden", url)


def without_login(text: str) -> str:
    """Return the text without a user name, a password or a secret parameter.

    The text may be no well-formed address, so this errs towards cutting too much.
    """
    return without_secrets(re.sub(r"(?s)^([a-zA-Z][\w+.-]*://)?.*@", r"\1", text))


def _checked(base: URL | None, text: str) -> URL:
    """Return the URL that a text gives, relative to `base`. Raises UserError if it is unfit."""
    _check_length(text)
    try:
        url = base.join(text.strip()) if base else URL(text.strip())
        if url.scheme not in ("http", "https"):
            raise UserError("Only addresses that begin with http:// or https:// are fetched.")
        has_port = url.port is None or 0 < url.port < 65_536
        if not (url.host and has_port) or b"%" in url.raw_host:
            raise UserError(_MALFORMED)
        _check_length(str(_bare(url)))  # Escapes make it longer.
    except (InvalidURL, ValueError):
        raise UserError(_MALFORMED) from None
    return url


def _check_length(text: str) -> None:
    if len(text) > limits.ADDRESS_LENGTH:
        raise UserError(f"The address is longer than {limits.ADDRESS_LENGTH:,} characters.")


def _bare(url: URL) -> URL:
    """Return the URL without its user name, password and fragment."""
    return url.copy_with(userinfo=b"", fragment=None, raw_path=url.raw_path)


def _covers(entry: str, address: Address) -> bool:
    """Say whether an entry of NO_PROXY names the address's host, a domain of it or its IP range."""
    host = address.url.raw_host.decode().rstrip(".")
    try:
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        pass  # One of the two is a name.
    domain = "." + entry.lower().lstrip("*").strip(".")
    return entry == "*" or f".{host}".endswith(domain) or f".{host}:{address.port}".endswith(domain)
