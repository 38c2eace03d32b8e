"""Names and connections. Every byte that Sixway sends to a site goes through `Network`."""

import asyncio
import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import httpcore

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.web.reach import Scope, scope_of

_TRIED = 4


@dataclass(frozen=True)
class Place:
    scope: Scope
    ips: tuple[str, ...]


def resolve(name: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


class Network(httpcore.AnyIOBackend):
    """A name is looked up once and keeps its scope, so no later answer can lead elsewhere."""

    def __init__(self) -> None:
        self._lookups: dict[str, asyncio.Future[list[str]]] = {}
        self._threads = ThreadPoolExecutor(limits.HOSTS_AT_ONCE, "sixway-names")

    async def place_of(self, name: str) -> Place:
        """A name with any public address is public, and its other addresses are never used."""
        if name not in self._lookups:
            self._lookups[name] = asyncio.wrap_future(self._threads.submit(resolve, name))
        try:
            lookup = asyncio.shield(self._lookups[name])
            ips = await asyncio.wait_for(lookup, limits.CONNECT_SECONDS)
        except (OSError, UnicodeError):
            raise UserError(f"The name {name} was not found.") from None
        scopes = {ip: scope_of(ip) for ip in ips}
        scope = next((scope for scope in Scope if scope in scopes.values()), Scope.BARRED)
        return Place(scope, tuple(ip for ip in scopes if scopes[ip] == scope))

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        place = await self.place_of(host)
        stream = await self._first_to_answer(place.ips, port, timeout or limits.CONNECT_SECONDS)
        peer = stream.get_extra_info("server_addr")
        if not peer or scope_of(peer[0]) != place.scope:
            await stream.aclose()
            raise UserError(f"The connection to {host} led to another network, so it was closed.")
        return stream

    async def _first_to_answer(
        self, ips: tuple[str, ...], port: int, seconds: float
    ) -> httpcore.AsyncNetworkStream:
        # IPv4 first: where IPv6 is broken, it is silent, and every connection would wait for it.
        old, new = ([ip for ip in ips if (":" in ip) == is_new] for is_new in (False, True))
        *others, last = [*old[: _TRIED // 2], *new, *old[_TRIED // 2 :]][:_TRIED]
        for ip in others:
            try:
                return await super().connect_tcp(ip, port, seconds / 3)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port, seconds)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
