"""Asking for an address as a good robot does: by robots.txt, at its host's pace, hop by hop."""

import asyncio
from itertools import count

import httpx
import pycurl
from protego import Protego

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.web.address import Address
from sixway.inputs.web.exchange import (
    FINE,
    ROBOT_NAME,
    Dropped,
    Exchange,
    Reply,
    Unanswered,
    Wanted,
    cookie_jar,
)
from sixway.inputs.web.network import Network, Route
from sixway.inputs.web.pace import Pace, retry_after
from sixway.inputs.web.reach import Scope

_REDIRECTS, _BUSY, _STUMBLING = (301, 302, 303, 307, 308), (429, 503), (500, 502, 504)
_ROBOTS = Wanted("text/plain,*/*;q=0.5", limits.ROBOTS_BYTES)


class _Circling(UserError):
    pass


class Client:
    """It lives in one event loop. With `hosted`, it asks only public addresses."""

    def __init__(self, hosted: bool) -> None:
        self._network = Network(hosted)
        self._pool = pycurl.AsyncCurlMulti()
        self._pool.setopt(pycurl.M_MAXCONNECTS, limits.HOSTS_AT_ONCE)
        self._robots: dict[httpx.URL, asyncio.Task[Protego | str]] = {}
        self._paces: dict[str, Pace] = {}
        self.waiting: dict[str, Pace] = {}
        """The hosts that a request is under way or waiting for."""

    async def get(self, address: Address, wanted: Wanted) -> Reply:
        """The last reply, whatever its status. Raises UserError where there is none."""
        cookies, first = cookie_jar(), address  # Some sites redirect until they see their own.
        for _ in range(limits.REDIRECTS + 1):
            try:
                route = await self._admitted(address)
                if wanted is not _ROBOTS:
                    await self._obey_robots(address)
                self.waiting[address.host] = self._paces[address.host]
                try:
                    reply = await self._ask(address, route, wanted, cookies)
                finally:
                    self.waiting.pop(address.host, None)
                if reply.status not in _REDIRECTS or "location" not in reply.headers:
                    return reply
            except UserError as error:
                if address.url == first.url:
                    raise
                raise UserError(f"It redirects to {address.shown}. {error}") from None
            try:
                address = address.leading_to(reply.location, reply.is_public)
            except UserError as error:
                raise UserError(f"Its redirect cannot be followed. {error}") from None
        raise _Circling(f"It redirects more than {limits.REDIRECTS} times, perhaps in a circle.")

    async def sitemaps_of(self, address: Address) -> tuple[list[str], bool]:
        """Those that its site's robots.txt names, and whether the site is public."""
        route = await self._admitted(address)
        return list((await self._rules(address)).sitemaps), route.is_public

    async def close(self) -> None:
        for task in self._robots.values():
            task.cancel()
        await asyncio.gather(*self._robots.values(), return_exceptions=True)
        await self._pool.aclose()
        self._network.close()

    async def _admitted(self, address: Address) -> Route:
        """Return the way to it, and give its host a pace. Raises UserError where it is barred."""
        route = await self._network.route_to(address)
        if address.host not in self._paces:
            gap = 0 if route.place.scope == Scope.LOOPBACK else limits.HOST_GAP_SECONDS
            self._paces[address.host] = Pace(gap)
        return route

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
        self, address: Address, route: Route, wanted: Wanted, cookies: pycurl.CurlShare
    ) -> Reply:
        pace, tries = self._paces[address.host], count(1)
        while True:
            tried = next(tries)
            async with pace.turn():
                try:
                    reply = await Exchange(address, route, wanted).reply(self._pool, cookies)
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


def _too_long(seconds: float) -> str:
    return f"{seconds:,.0f} seconds (Sixway waits {limits.WAIT_SECONDS} at most)"
