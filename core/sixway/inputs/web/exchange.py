"""One request and its reply, bounded in time and size, and why it failed if it did.

libcurl speaks the protocols, since it reads all that sites get away with in browsers. It follows
no redirect and chooses no proxy: it goes only where a `Route` leads.
"""

import asyncio
import os
import socket
import zlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from importlib.metadata import PackageNotFoundError, version
from typing import Any
from urllib.parse import quote

import certifi
import httpx
import pycurl

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.warc import undo_coding
from sixway.inputs.web.address import Address, Route

ROBOT_NAME = "Sixway"
FINE = (200, 203)
_ADVICE = {
    401: " The page needs a sign-in.",
    403: " The site may turn robots away. Save the page from a browser, and bring the file.",
}
_BROKEN_OFF = "The server broke off its answer, or does not speak HTTP."
_UNREADABLE = pycurl.E_FTP_WEIRD_SERVER_REPLY  # Despite its name, it is used for HTTP too.
_STOP = -1
"""What a callback returns to make libcurl end the transfer."""


class Unanswered(UserError):
    """The server could not be reached, or did not finish."""


class Dropped(Unanswered):
    """The connection broke, so another try may do."""


@dataclass(frozen=True)
class Expected:
    """What a request asks for, and how much of it."""

    accept: str
    """The `Accept` header."""
    limit: int
    """Reading stops just past this many bytes."""
    check: Callable[[httpx.Headers], None] = lambda headers: None
    """Raises UserError where the body is not worth reading."""


@dataclass(frozen=True)
class Reply:
    """A server's answer to one request, with its body still compressed."""

    address: Address
    is_public: bool
    status: int
    headers: httpx.Headers
    raw: bytes

    def body(self, limit: int) -> bytes:
        """Return the body, unpacked to just past the limit at most.

        Raises UserError for a reply whose status is not 200 or 203.
        """
        if self.status not in FINE:
            raise UserError(self.refusal + _ADVICE.get(self.status, ""))
        body = self.raw
        codings = self.headers.get_list("content-encoding", split_commas=True)
        for coding in reversed(codings[-limits.ARCHIVE_DEPTH :]):
            if len(body) <= limit:
                try:
                    body, whole = undo_coding(coding.lower(), body, limit)
                except (EOFError, OSError, zlib.error):
                    body, whole = b"", False
                if not whole and len(body) <= limit:
                    raise UserError("The server's compressed data is damaged or cut short.")
        return body

    @property
    def location(self) -> str:
        """Where a redirect points. Bytes that are not UTF-8 are escaped, as browsers do it."""
        raw = self.headers["location"].encode("latin-1")
        try:
            return raw.decode()
        except UnicodeDecodeError:
            return quote(raw, safe=bytes(range(33, 127)))

    @property
    def refusal(self) -> str:
        """The sentence that gives the reply's status."""
        return f"The server answered {_status_in_words(self.status)}."


class Exchange:
    """One GET. Its methods that begin with `_on` are called by libcurl."""

    def __init__(self, address: Address, route: Route, wanted: Expected) -> None:
        self._address = address
        self._route = route
        self._wanted = wanted
        self._is_connected = False
        self._status = 0
        self._fields: list[tuple[bytes, bytes]] = []
        self._has_headers = False
        self._body = bytearray()
        self._refusal: UserError | None = None

    async def reply(self, pool: pycurl.AsyncCurlMulti, cookies: pycurl.CurlShare) -> Reply:
        """Ask, and return the reply whatever its status. Raises UserError where there is none."""
        with closing(pycurl.Curl()) as curl:
            for option, value in {**self._request(cookies), **self._way(), **_trust()}.items():
                curl.setopt(option, value)
            try:
                async with asyncio.timeout(limits.REQUEST_SECONDS):
                    await pool.perform(curl)
            except TimeoutError:
                told = (
                    f"The server did not finish its answer in {limits.REQUEST_SECONDS:g} seconds."
                )
                raise Unanswered(told) from None
            except pycurl.error as error:
                if not self._has_enough:
                    raise self._refusal or self._failure(curl, *error.args) from None
        if self._status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED and self._route.proxy:
            raise Unanswered(self._not_connected(f"It answered {_status_in_words(self._status)}"))
        if not (self._has_headers or self._has_enough):
            raise Dropped(_BROKEN_OFF)
        body = bytes(self._body)
        return Reply(self._address, self._route.is_public, self._status, self._headers(), body)

    @property
    def _has_enough(self) -> bool:
        """Whether the rest is of no use: only a fine reply's body is read, and only to a limit."""
        is_refusal = self._status >= 200 and self._status not in FINE
        return is_refusal or len(self._body) > self._wanted.limit

    def _request(self, cookies: pycurl.CurlShare) -> dict[int, Any]:
        """Return curl's options for this request."""
        headers = [f"Accept: {self._wanted.accept}", "Accept-Encoding: gzip, deflate, br, zstd"]
        if self._address.login:
            headers.append(f"Authorization: {self._address.login}")
        return {
            pycurl.URL: str(self._address.url),
            pycurl.PATH_AS_IS: True,  # As it was checked against robots.txt.
            pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
            pycurl.USERAGENT: _user_agent(),
            pycurl.HTTPHEADER: headers,
            pycurl.SHARE: cookies,
            pycurl.COOKIEFILE: "",  # This turns cookies on, and reads no file.
            pycurl.NOSIGNAL: True,
            pycurl.CONNECTTIMEOUT_MS: round(1000 * limits.CONNECT_SECONDS),
            pycurl.PREREQFUNCTION: self._on_connected,
            pycurl.HEADERFUNCTION: self._on_header,
            pycurl.WRITEFUNCTION: self._on_body,
        }

    def _way(self) -> dict[int, Any]:
        """Return the options that hold libcurl to the route, whatever the environment says."""
        route = self._route
        ips = [f"[{ip}]" if ":" in ip else ip for ip in route.place.ips]
        if route.proxy:
            way: dict[int, Any] = {pycurl.PROXY: route.proxy.url, pycurl.NOPROXY: ""}
            if route.by_ip:
                way |= {pycurl.HTTPPROXYTUNNEL: True, pycurl.CONNECT_TO: [f"::{ips[0]}:"]}
            return way
        way = {pycurl.PROXY: "", pycurl.OPENSOCKETFUNCTION: self._on_connecting}
        host = self._address.url.raw_host.decode()
        if ":" not in host:  # An IPv6 address is not looked up.
            way[pycurl.RESOLVE] = [f"{host}:{self._address.port}:{','.join(ips)}"]
        return way

    def _on_connecting(self, purpose: int, to: Any) -> socket.socket | int:
        """Open libcurl's socket, unless it would lead out of the scope that was checked."""
        if not self._route.place.includes(to.addr[0]):
            told = f"The connection to {self._address.host} led to another network."
            self._refusal = UserError(f"{told} It was not made.")
            return pycurl.SOCKET_BAD
        try:
            return socket.socket(to.family, to.socktype, to.protocol)
        except OSError:  # As where the machine has no IPv6.
            return pycurl.SOCKET_BAD

    def _on_connected(self, *ends: object) -> int:
        self._is_connected = True
        return pycurl.PREREQFUNC_OK

    def _on_header(self, line: bytes) -> int | None:
        """Take in one line of the reply's head."""
        if not self._is_connected or self._has_headers:
            return None  # It is of a proxy's tunnel, or comes after the body.
        if not self._status:
            self._status = _status_of(line)
            self._fields = []
        elif line.strip():
            name, _, value = line.partition(b":")
            self._fields.append((name.strip().lower(), value.strip()))
        elif self._status < 200:
            self._status = 0  # Such as 103 Early Hints. The reply itself follows.
        else:
            return self._after_headers()
        return None

    def _after_headers(self) -> int | None:
        """Stop the transfer unless the body is wanted."""
        self._has_headers = True
        if self._has_enough:
            return _STOP
        try:
            self._wanted.check(self._headers())
        except UserError as error:
            self._refusal = error
            return _STOP
        return None

    def _on_body(self, piece: bytes) -> int | None:
        self._body += piece
        return _STOP if self._has_enough else None

    def _headers(self) -> httpx.Headers:
        """Return the headers. Of those that may come only once, the first counts."""
        once = {b"location", b"retry-after", b"date"}
        first = {name: value for name, value in reversed(self._fields) if name in once}
        others = [(name, value) for name, value in self._fields if name not in once]
        return httpx.Headers([*first.items(), *others], encoding="latin-1")

    def _failure(self, curl: pycurl.Curl, code: int, detail: str) -> UserError:
        """Say why libcurl failed. Its own words can quote a proxy's password, so few are used."""
        host = self._address.host
        if self._is_connected and self._status and code == _UNREADABLE:
            return UserError(f"The server's headers cannot be read: {detail.rstrip('.')}.")
        if self._is_connected:
            return Dropped(_BROKEN_OFF)
        if code == pycurl.E_SSL_CACERT_BADFILE:
            return Unanswered("The certificates that SSL_CERT_FILE names cannot be read.")
        tunnel = curl.getinfo(pycurl.HTTP_CONNECTCODE)
        if tunnel >= 300:
            return Unanswered(self._not_connected(f"It answered {_status_in_words(tunnel)}"))
        proxy = self._route.proxy
        if proxy and proxy.url.lower().startswith(b"https:") and not tunnel:
            host = proxy.name
        if code == pycurl.E_PEER_FAILED_VERIFICATION:
            reason = detail.rpartition(": ")[2].rstrip(".")
            return Unanswered(f"The certificate of {host} is not trusted: {reason}.")
        if code == pycurl.E_SSL_CONNECT_ERROR:
            told = f"No secure connection to {host} could be made. It may speak only plain HTTP."
            return Unanswered(told)
        if code == pycurl.E_OPERATION_TIMEDOUT:
            return Unanswered(self._not_connected("It did not answer"))
        if number := curl.getinfo(pycurl.OS_ERRNO):
            return Unanswered(self._not_connected(os.strerror(number)))
        if proxy:
            return Unanswered(self._not_connected("Check the proxy's address"))
        return Unanswered(self._not_connected("The connection failed"))

    def _not_connected(self, reason: str) -> str:
        through = f" through {self._route.proxy.name}" if self._route.proxy else ""
        return f"Could not connect to {self._address.host}{through}: {reason}."


def cookie_jar() -> pycurl.CurlShare:
    """Return an empty jar, for the exchanges that are to see each other's cookies."""
    jar = pycurl.CurlShare()
    jar.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_COOKIE)
    return jar


@cache
def _user_agent() -> str:
    try:
        name = f"{ROBOT_NAME}/{version('sixway')}"
    except PackageNotFoundError:
        name = ROBOT_NAME
    return f"{name} (compares article extractors; follows no links)"


def _trust() -> dict[int, Any]:
    """Return the options that name the certificate authorities, for sites and proxies alike."""
    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    if folder and not file:
        path = os.fsencode(folder)
        return {pycurl.CAPATH: path, pycurl.PROXY_CAPATH: path}
    path = os.fsencode(file or certifi.where())
    return {pycurl.CAINFO: path, pycurl.PROXY_CAINFO: path}


def _status_of(line: bytes) -> int:
    """Return the number in a status line such as `HTTP/1.1 200 OK`, or 0 if it has none."""
    digits = b"".join(line.split()[1:2])[:3]
    return int(digits) if digits.isdigit() else 0


def _status_in_words(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)
