"""The way to a host: its IP addresses, their scope, and the proxy that the environment names."""

import asyncio
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network
from urllib.request import getproxies_environment

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.web.address import Address
from sixway.inputs.web.reach import Scope, scope_of


@dataclass(frozen=True)
class Place:
    scope: Scope
    ips: tuple[str, ...]
    """IPv4 first. There are none for a name that only a proxy can look up."""

    def includes(self, ip: str) -> bool:
        """Whether an IP address is in the scope that was checked."""
        return scope_of(ip) == self.scope


@dataclass(frozen=True)
class Proxy:
    name: str
    """What messages call it. They never quote its address, which may hold a password."""
    url: bytes = field(repr=False)


@dataclass(frozen=True)
class Route:
    place: Place
    proxy: Proxy | None
    by_ip: bool
    """A proxy is given the IP address that was checked, and not a name to look up again."""

    @property
    def is_public(self) -> bool:
        return self.place.scope == Scope.PUBLIC


def resolve(name: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


class Network:
    """A name is looked up once and keeps its scope, so no later answer can lead elsewhere."""

    def __init__(self, hosted: bool) -> None:
        self._hosted, self._proxies = hosted, getproxies_environment()
        self._lookups: dict[str, asyncio.Task[list[str]]] = {}
        self._threads = ThreadPoolExecutor(limits.HOSTS_AT_ONCE, "sixway-names")

    async def route_to(self, address: Address) -> Route:
        """Return the way to an address. Raises UserError where it may not be asked."""
        name, proxy = address.url.raw_host.decode(), self._proxy_for(address)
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


def _covers(entry: str, address: Address) -> bool:
    """Whether an entry of NO_PROXY names the address's host, a domain of it or its IP range."""
    host = address.url.raw_host.decode().rstrip(".")
    try:
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        pass  # One of the two is a name.
    domain = "." + entry.lower().lstrip("*").strip(".")
    return entry == "*" or f".{host}".endswith(domain) or f".{host}:{address.port}".endswith(domain)
