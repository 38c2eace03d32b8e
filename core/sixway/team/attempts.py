"""Limit wrong guesses at the passphrase, for each client and for all together."""

import ipaddress
import math
import threading
import time
from collections.abc import Callable

from sixway.errors import UserError

WINDOW_SECONDS = 600
PER_CLIENT = 5
OVERALL = 50


class Attempts:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: list[tuple[float, str]] = []
        self._lock = threading.Lock()

    def attempt(self, address: str | None, is_right: Callable[[], bool]) -> bool:
        """Past a limit the guess is not looked at, so even a right one is refused."""
        client = _client(address)
        with self._lock:
            now = self._clock()
            self._failures = [f for f in self._failures if f[0] > now - WINDOW_SECONDS]
            own = [failure for failure in self._failures if failure[1] == client]
            for failures, limit in ((own, PER_CLIENT), (self._failures, OVERALL)):
                if len(failures) >= limit:
                    minutes = math.ceil((failures[0][0] + WINDOW_SECONDS - now) / 60)
                    raise UserError(f"Too many wrong attempts. Try again in {minutes} min.")
            if not (right := is_right()):
                self._failures.append((now, client))
            return right


def _client(address: str | None) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        parsed = ipaddress.ip_address(address or "")
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or int(parsed) >> 64)
