"""One request and its reply, bounded in time and size, and why it failed if it did."""

import asyncio
import os
import ssl
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from importlib.metadata import PackageNotFoundError, version
from urllib.request import getproxies_environment

import httpcore
import httpx

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.codings import undo
from sixway.inputs.web.address import Address

ROBOT_NAME = "Sixway"
FINE = (200, 203)
_ADVICE = {
    401: " The page needs a sign-in.",
    403: " The site may turn robots away. Save the page from a browser, and bring the file.",
}


class Unanswered(UserError):
    """The server could not be reached, or did not finish."""


class Dropped(Unanswered):
    """The connection broke, so another try may do."""


@dataclass(frozen=True)
class Wanted:
    accept: str
    limit: int
    """Reading stops just past this many bytes."""
    check: Callable[[httpx.Headers], None] = lambda headers: None
    """Raises UserError where the body is not worth reading."""


@dataclass(frozen=True)
class Reply:
    address: Address
    is_public: bool
    status: int
    headers: httpx.Headers
    raw: bytes

    def body(self, limit: int) -> bytes:
        """Unpacked to just past the limit at most. Raises UserError for a reply that is no 200."""
        if self.status not in FINE:
            raise UserError(self.refusal + _ADVICE.get(self.status, ""))
        body = self.raw
        codings = self.headers.get_list("content-encoding", split_commas=True)
        for coding in reversed(codings[-limits.ARCHIVE_DEPTH :]):
            if len(body) <= limit:
                try:
                    body, whole = undo(coding.lower(), body, limit)
                except (EOFError, OSError, zlib.error):
                    body, whole = b"", False
                if not whole and len(body) <= limit:
                    raise UserError("The server's compressed data is damaged or cut short.")
        return body

    @property
    def refusal(self) -> str:
        phrase = next((f" {s.phrase}" for s in HTTPStatus if s == self.status), "")
        return f"The server answered {self.status}{phrase}."


@cache
def user_agent() -> str:
    try:
        name = f"{ROBOT_NAME}/{version('sixway')}"
    except PackageNotFoundError:
        name = ROBOT_NAME
    return f"{name} (compares article extractors; follows no links)"


async def exchange(
    pool: httpcore.AsyncConnectionPool,
    address: Address,
    is_public: bool,
    wanted: Wanted,
    cookies: httpx.Cookies,
) -> Reply:
    headers = {"User-Agent": user_agent(), "Accept": wanted.accept}
    headers["Accept-Encoding"] = "gzip, deflate, br, zstd"
    if address.login:
        headers["Authorization"] = address.login
    request, url = httpx.Request("GET", address.url, headers=headers), address.url
    cookies.set_cookie_header(request)
    target = httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )
    try:
        async with (
            asyncio.timeout(limits.REQUEST_SECONDS),
            pool.stream("GET", target, headers=request.headers.raw) as response,
        ):
            told, body = httpx.Headers(response.headers), bytearray()
            if response.status in FINE:
                wanted.check(told)
                async for piece in response.aiter_stream():
                    body += piece
                    if len(body) > wanted.limit:
                        break
    except TimeoutError:
        seconds = limits.REQUEST_SECONDS
        raise Unanswered(f"The server did not finish its answer in {seconds:g} seconds.") from None
    except (httpcore.ConnectError, httpcore.TimeoutException, OSError) as error:
        raise Unanswered(_not_connected(address.host, error)) from None
    except (httpcore.NetworkError, httpcore.ProtocolError):
        raise Dropped("The server broke off its answer, or does not speak HTTP.") from None
    cookies.extract_cookies(httpx.Response(response.status, headers=told, request=request))
    return Reply(address, is_public, response.status, told, bytes(body))


def _not_connected(host: str, error: BaseException) -> str:
    reason = "It did not answer" if isinstance(error, httpcore.TimeoutException) else ""
    inner: BaseException | None = error
    while inner and not reason:
        if isinstance(inner, ssl.SSLCertVerificationError):
            return f"The certificate of {host} is not trusted: {inner.verify_message.rstrip('.')}."
        if isinstance(inner, ssl.SSLError):
            return f"No secure connection to {host} could be made. It may speak only plain HTTP."
        if isinstance(inner, OSError) and inner.errno:
            reason = os.strerror(inner.errno)
        inner = inner.__cause__ or inner.__context__
    proxied = getproxies_environment().keys() & {"http", "https", "all"}
    hint = " Sixway connects directly, not through this machine's proxy." * bool(proxied)
    return f"Could not connect to {host}{reason and ': '}{reason}.{hint}"
