"""Asking for an address as a good robot does: by robots.txt, at its host's pace, hop by hop."""

import asyncio
from itertools import count

import httpcore
import httpx
from protego import Protego

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.web.address import Address
from sixway.inputs.web.exchange import (
    FINE,
    ROBOT_NAME,
    Dropped,
    Reply,
    Unanswered,
    Wanted,
    exchange,
)
from sixway.inputs.web.network import Network
from sixway.inputs.web.pace import Pace, retry_after
from sixway.inputs.web.reach import Scope

_REDIRECTS, _BUSY, _STUMBLING = (301, 302, 303, 307, 308), (429, 503), (500, 502, 504)
_ROBOTS = Wanted("text/plain,*/*;q=0.5", limits.ROBOTS_BYTES)


class _Circling(UserError):
    pass


class Client:
    """It lives in one event loop. With `hosted`, it asks only public addresses."""

    def __init__(self, hosted: bool) -> None:
        self._hosted, self._network = hosted, Network()
        self._pools: dict[str, httpcore.AsyncConnectionPool] = {}
        self._robots: dict[httpx.URL, asyncio.Task[Protego | str]] = {}
        self._paces: dict[str, Pace] = {}
        self.waiting: dict[str, Pace] = {}
        """The hosts that a request is under way or waiting for."""

    async def get(self, address: Address, wanted: Wanted) -> Reply:
        """The last reply, whatever its status. Raises UserError where there is none."""
        cookies, first = httpx.Cookies(), address  # Some sites redirect until they see their own.
        for _ in range(limits.REDIRECTS + 1):
            try:
                is_public = await self._admitted(address)
                if wanted is not _ROBOTS:
                    await self._obey_robots(address)
                self.waiting[address.host] = self._paces[address.host]
                try:
                    reply = await self._ask(address, is_public, wanted, cookies)
                finally:
                    self.waiting.pop(address.host, None)
                if reply.status not in _REDIRECTS or "location" not in reply.headers:
                    return reply
            except UserError as error:
                if address.url == first.url:
                    raise
                raise UserError(f"It redirects to {address.shown}. {error}") from None
            try:
                address = address.leading_to(reply.headers["location"], is_public)
            except UserError as error:
                raise UserError(f"Its redirect cannot be followed. {error}") from None
        raise _Circling(f"It redirects more than {limits.REDIRECTS} times, perhaps in a circle.")

    async def sitemaps_of(self, address: Address) -> tuple[list[str], bool]:
        """Those that its site's robots.txt names, and whether the site is public."""
        is_public = await self._admitted(address)
        return list((await self._rules(address)).sitemaps), is_public

    async def close(self) -> None:
        for task in self._robots.values():
            task.cancel()
        await asyncio.gather(*self._robots.values(), return_exceptions=True)
        for pool in self._pools.values():
            await pool.aclose()
        self._network.close()

    async def _admitted(self, address: Address) -> bool:
        """Whether it is public. Raises UserError where it may not be asked."""
        scope = (await self._network.place_of(address.url.raw_host.decode())).scope
        if scope != Scope.PUBLIC and self._hosted:
            raise UserError("It is not a public address, and a hosted Sixway fetches no others.")
        if scope != Scope.PUBLIC and address.public_only:
            raise UserError("It is not a public address, and a public site may not lead to it.")
        if scope == Scope.BARRED:
            raise UserError("Link-local, multicast and cloud metadata addresses are never fetched.")
        if address.host not in self._paces:
            self._paces[address.host] = Pace(limits.HOST_GAP_SECONDS * (scope != Scope.LOOPBACK))
        return scope == Scope.PUBLIC

    async def _obey_robots(self, address: Address) -> None:
        rules = await self._rules(address)
        if not rules.can_fetch(str(address.url), ROBOT_NAME):
            raise UserError("The site's robots.txt does not allow it.")
        delay = rules.crawl_delay(ROBOT_NAME) or 0
        if delay > limits.WAIT_SECONDS:
            raise UserError(f"The site's robots.txt asks for {_too_long(delay)} between requests.")
        self._paces[address.host].slow_to(delay)

    async def _rules(self, address: Address) -> Protego:
        robots = address.robots()
        if robots.url not in self._robots:
            self._robots[robots.url] = asyncio.create_task(self._read_robots(robots))
        if isinstance(rules := await asyncio.shield(self._robots[robots.url]), str):
            raise UserError(rules)
        return rules

    async def _read_robots(self, address: Address) -> Protego | str:
        """Its rules, or why nothing may be asked. As RFC 9309 has it, a missing file allows all
        and a failing one nothing."""
        unread = "The site's robots.txt could not be read, so nothing there is fetched."
        try:
            reply = await self.get(address, _ROBOTS)
            if reply.status == 429 or reply.status >= 500:
                return f"{unread} {reply.refusal}"
            body = reply.body(_ROBOTS.limit) if reply.status in FINE else b""
        except _Circling:
            body = b""
        except Unanswered as error:
            return str(error)
        except UserError as error:
            return f"{unread} {error}"
        if len(body) > _ROBOTS.limit:
            body = body[: _ROBOTS.limit].rpartition(b"\n")[0]
        return Protego.parse(body.decode("utf-8-sig", "replace"))

    async def _ask(
        self, address: Address, is_public: bool, wanted: Wanted, cookies: httpx.Cookies
    ) -> Reply:
        pace, tries = self._paces[address.host], count(1)
        while True:
            tried = next(tries)
            async with pace.turn():
                try:
                    reply = await exchange(self._pool(address), address, is_public, wanted, cookies)
                except Unanswered as error:
                    if isinstance(error, Dropped) and tried == 1:
                        continue
                    pace.failed(str(error))
                    raise
                if reply.status not in (*_BUSY, *_STUMBLING):
                    pace.answered()
                    return reply
                asked = retry_after(reply.headers)
                if asked and asked > limits.WAIT_SECONDS:
                    pace.give_up(told := f"The server asks for a pause of {_too_long(asked)}.")
                    raise UserError(f"{reply.refusal} {told}")
                if reply.status in _BUSY:
                    pace.slow_to(min(2 * pace.gap, limits.BUSY_GAP_SECONDS))
                    pace.hold(2**tried if asked is None else asked)
                    if tried >= limits.BUSY_TRIES:
                        pace.failed(reply.refusal)
                        return reply
                else:
                    pace.hold(asked or 0)
                    if tried > 1:
                        return reply

    def _pool(self, address: Address) -> httpcore.AsyncConnectionPool:
        """One for each scheme, since loading the certificates takes a while."""
        if (scheme := address.url.scheme) not in self._pools:
            self._pools[scheme] = httpcore.AsyncConnectionPool(
                httpx.create_ssl_context() if scheme == "https" else None,
                max_connections=None,
                max_keepalive_connections=limits.HOSTS_AT_ONCE,
                keepalive_expiry=4,
                network_backend=self._network,
            )
        return self._pools[scheme]


def _too_long(seconds: float) -> str:
    return f"{seconds:,.0f} seconds (Sixway waits {limits.WAIT_SECONDS} at most)"
