"""How often one host is asked, and when it is left alone."""

import asyncio
from asyncio import sleep
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic

from httpx import Headers

from sixway.errors import UserError
from sixway.inputs import limits


class Pace:
    def __init__(self, gap: float) -> None:
        self.gap = gap
        """The least time from the start of one request to the start of the next."""
        self._lock = asyncio.Lock()
        self._started = self._held_until = -float("inf")
        self._failures = 0
        self._given_up: str | None = None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._lock:
            while not self._given_up and (wait := self.wait) > 0:
                await sleep(wait)
            if self._given_up:
                raise UserError(f"It was not asked for. {self._given_up}")
            self._started = monotonic()
            yield

    @property
    def wait(self) -> float:
        return max(self._started + self.gap, self._held_until) - monotonic()

    @property
    def is_holding_up(self) -> bool:
        """Whether a request is waiting for longer than is usual."""
        return self._lock.locked() and self.wait > 2 * limits.HOST_GAP_SECONDS

    def slow_to(self, gap: float) -> None:
        self.gap = max(self.gap, gap)

    def hold(self, seconds: float) -> None:
        self._held_until = max(self._held_until, monotonic() + seconds)

    def answered(self) -> None:
        self._failures = 0

    def failed(self, cause: str) -> None:
        self._failures += 1
        if self._failures >= limits.HOST_FAILURES:
            self.give_up(f"Its host failed on {self._failures} addresses in a row. {cause}")

    def give_up(self, reason: str) -> None:
        self._given_up = reason


def retry_after(headers: Headers) -> float | None:
    """In seconds. A date is read against the server's own clock, where it tells that."""
    value = headers.get("retry-after", "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), 1e9)
    if not (then := _date(value)):
        return None
    return max((then - (_date(headers.get("date", "")) or datetime.now(UTC))).total_seconds(), 0)


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
