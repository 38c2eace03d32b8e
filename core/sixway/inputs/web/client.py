"""Asking for an address as a good robot does: by robots.txt, at its host's pace, hop by hop."""

import asyncio
from asyncio import sleep
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic

import httpx
import pycurl
from httpx import Headers
from protego import Protego

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.web.address import Address, Network, Route, Scope
from sixway.inputs.web.exchange import (
    FINE,
    ROBOT_NAME,
    Dropped,
    Exchange,
    Expected,
    Reply,
    Unanswered,
    cookie_jar,
)

_REDIRECTS = (301, 302, 303, 307, 308)
_BUSY = (429, 503)
_STUMBLING = (500, 502, 504)
_ROBOTS = Expected("text/plain,*/*;q=0.5", limits.ROBOTS_BYTES)


class _Circling(UserError):
    """An address redirects too often."""


class Client:
    """The HTTP client, which lives in one event loop. With `hosted`, it asks only public hosts."""

    def __init__(self, hosted: bool) -> None:
        self._network = Network(hosted)
        self._pool = pycurl.AsyncCurlMulti()
        self._pool.setopt(pycurl.M_MAXCONNECTS, limits.HOSTS_AT_ONCE)
        self._robots: dict[httpx.URL, asyncio.Task[Protego | str]] = {}
        self._paces: dict[str, Pace] = {}
        self.waiting: dict[str, Pace] = {}
        """The hosts that a request is under way or waiting for."""

    async def get(self, address: Address, wanted: Expected) -> Reply:
        """Follow an address's redirects, and return the last reply whatever its status.

        Raises UserError where there is none.
        """
        cookies = cookie_jar()  # Some sites redirect until they see their own.
        first = address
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
        """Return the sitemaps that a site's robots.txt names, and whether the site is public."""
        route = await self._admitted(address)
        return list((await self._rules(address)).sitemaps), route.is_public

    async def close(self) -> None:
        """Stop all requests and look-ups, and close the connections."""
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
        """Take on a site's Crawl-delay. Raises UserError if its robots.txt bars the address."""
        rules = await self._rules(address)
        if not rules.can_fetch(str(address.url), ROBOT_NAME):
            raise UserError("The site's robots.txt does not allow it.")
        delay = rules.crawl_delay(ROBOT_NAME) or 0
        if delay > limits.WAIT_SECONDS:
            raise UserError(f"The site's robots.txt asks for {_too_long(delay)} between requests.")
        self._paces[address.host].slow_to(delay)

    async def _rules(self, address: Address) -> Protego:
        """Return the rules of a host's robots.txt, which is read only once."""
        robots = address.robots()
        if robots.url not in self._robots:
            self._robots[robots.url] = asyncio.create_task(self._read_robots(robots))
        rules = await asyncio.shield(self._robots[robots.url])
        if isinstance(rules, str):
            raise UserError(rules)
        return rules

    async def _read_robots(self, address: Address) -> Protego | str:
        """Return the rules of a robots.txt, or else why nothing may be asked.

        As RFC 9309 has it, a missing file allows all and a failing one nothing.
        """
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
        self, address: Address, route: Route, wanted: Expected, cookies: pycurl.CurlShare
    ) -> Reply:
        """Make one request in its host's turn, and try again if the host is busy or stumbles."""
        pace = self._paces[address.host]
        tried = 0
        while True:
            tried += 1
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
                asked = _retry_after(reply.headers)
                if asked and asked > limits.WAIT_SECONDS:
                    told = f"The server asks for a pause of {_too_long(asked)}."
                    pace.give_up(told)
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


class Pace:
    """How often one host is asked, and when it is left alone."""

    def __init__(self, gap: float) -> None:
        self.gap = gap
        """The least time from the start of one request to the start of the next."""
        self._lock = asyncio.Lock()
        self._started = self._held_until = -float("inf")
        self._failures = 0
        self._given_up: str | None = None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until the host may be asked, and keep other requests out meanwhile.

        Raises UserError once the host has been given up.
        """
        async with self._lock:
            while not self._given_up and (wait := self.wait) > 0:
                await sleep(wait)
            if self._given_up:
                raise UserError(f"It was not asked for. {self._given_up}")
            self._started = monotonic()
            yield

    @property
    def wait(self) -> float:
        """The seconds until the next request may start, or less than 0 if it may now."""
        return max(self._started + self.gap, self._held_until) - monotonic()

    @property
    def is_holding_up(self) -> bool:
        """Whether a request is waiting for longer than is usual."""
        return self._lock.locked() and self.wait > 2 * limits.HOST_GAP_SECONDS

    def slow_to(self, gap: float) -> None:
        """Make the gap between requests at least this many seconds."""
        self.gap = max(self.gap, gap)

    def hold(self, seconds: float) -> None:
        """Start no request for this many seconds."""
        self._held_until = max(self._held_until, monotonic() + seconds)

    def answered(self) -> None:
        """Note that the host answered, which ends a row of failures."""
        self._failures = 0

    def failed(self, cause: str) -> None:
        """Note a failure, and give the host up after several in a row."""
        self._failures += 1
        if self._failures >= limits.HOST_FAILURES:
            self.give_up(f"Its host failed on {self._failures} addresses in a row. {cause}")

    def give_up(self, reason: str) -> None:
        """Refuse all later requests to the host, with this reason."""
        self._given_up = reason


def _too_long(seconds: float) -> str:
    return f"{seconds:,.0f} seconds (Sixway waits {limits.WAIT_SECONDS} at most)"


def _retry_after(headers: Headers) -> float | None:
    """Return the seconds that Retry-After asks for. A date is read against the server's clock."""
    value = headers.get("retry-after", "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), 1e9)
    then = _date(value)
    if then is None:
        return None
    now = _date(headers.get("date", "")) or datetime.now(UTC)
    return max((then - now).total_seconds(), 0)


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
