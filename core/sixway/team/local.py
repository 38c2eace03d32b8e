"""Recognising the person who started a private server, and so needs no sign-in.

There are two checks. `is_local` tells someone at this machine from anyone who reaches it through a
network. `Owner` tells the account that started the server from the machine's other accounts: it
asks the operating system whose program is at the other end of the connection, or else wants a key.
"""

import hmac
import os
import platform
import socket
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs
import psutil

from sixway.paths import keep_private
from sixway.team.sign_ins import new_token, token_hash

_PROXY_HEADERS = (
    "forwarded",
    "via",
    "x-forwarded",
    "x-real-ip",
    "x-original-",
    "x-client-ip",
    "x-envoy-",
    "x-streamlit-",
    "true-client-ip",
    "cf-",
    "fly-",
    "tailscale-",
)

Address = tuple[str, int]
_End = tuple[IPv4Address | IPv6Address, int]

_TABLES = ("/proc/net/tcp", "/proc/net/tcp6")
# A table is read in pieces, so a line can be missed while other connections come and go.
_READINGS = 3


@dataclass(frozen=True)
class Listening:
    """Where the server listens."""

    address: str | None
    """None stands for every interface."""
    sub_path: str = ""

    @property
    def privately(self) -> bool:
        """Whether only this machine can reach it. A sub-path is a sign of a proxy in front."""
        return is_loopback(self.address) and not self.sub_path.strip("/")


@dataclass(frozen=True)
class Owner:
    """The account that started the server, and the ways to recognise it."""

    key: str | None = field(default=None, repr=False)
    """For the printed address. There is none where the system can tell whose a connection is."""
    by_socket: bool = True
    """Whether a connection from this account's own program is proof enough."""

    @classmethod
    def here(cls, printed_key: str | None = None) -> "Owner":
        """Return this process's owner, with a key if the system cannot tell connections apart."""
        in_wsl = "WSL_DISTRO_NAME" in os.environ or "microsoft" in platform.release().lower()
        if not in_wsl and system_can_tell():
            return cls()
        # WSL relays every Windows account's connections through one program of root's.
        relayed = in_wsl and sys.platform == "linux" and os.geteuid() == 0
        return cls(printed_key or _lasting_key(), by_socket=not relayed)

    def is_behind(self, client: Address, server: Address, keys: Iterable[str]) -> bool:
        """Return whether a connection is the owner's, by an offered key or by its socket."""
        if any(map(self.has_key, keys)):
            return True
        return self.by_socket and is_own_connection(client, server)

    def has_key(self, offered: str) -> bool:
        """Return whether the offered key is the owner's."""
        return bool(self.key and hmac.compare_digest(token_hash(offered), token_hash(self.key)))

    def address(self, url: str) -> str:
        """Return the server's URL as the owner opens it, with the key if there is one."""
        return f"{url}?key={self.key}" if self.key else url


def is_local(listening: Listening, headers: Mapping[str, str], needs_origin: bool = True) -> bool:
    """Return whether a request comes straight from a browser on this machine.

    Browsers send an origin with every WebSocket but none with a plain download, for which
    `needs_origin` is false.
    """
    sent = {name.lower(): value for name, value in headers.items()}
    if not listening.privately or any(name.startswith(_PROXY_HEADERS) for name in sent):
        return False
    host, origin = sent.get("host", ""), sent.get("origin")
    try:
        # Another site can point its own name at 127.0.0.1, but its name is then the host.
        if "@" in host or not is_loopback(urlsplit(f"//{host}").hostname):
            return False
        return urlsplit(origin).netloc == host if origin else not needs_origin
    except ValueError:
        return False


def is_loopback(name: str | None) -> bool:
    """Return whether a host's name is `localhost` or a loopback address."""
    try:
        return name == "localhost" or ip_address(name or "").is_loopback
    except ValueError:
        return False


def is_own_connection(client: Address, server: Address) -> bool:
    """Return whether the system says that the client's socket belongs to this account."""
    try:
        ends = _end(*client), _end(*server)
    except ValueError:
        return False
    if sys.platform == "linux":
        return _linux_account(*ends) == os.geteuid()
    return _is_in_own_process(*ends)


def system_can_tell() -> bool:
    """Return whether the account of every local browser is known for certain.

    Some sandboxes have no table of sockets. Outside Linux the answer rests on listing processes,
    which may miss a browser that is sandboxed or goes through a virus scanner.
    """
    if sys.platform != "linux":
        return False
    with (
        suppress(OSError),
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname(), timeout=5) as client,
    ):
        return is_own_connection(client.getsockname(), server.getsockname())
    return False


def _lasting_key() -> str:
    """Return the key that is kept for this account alone, so that bookmarks outlast a restart."""
    file = platformdirs.user_state_path("sixway") / "key"
    key = new_token()
    with suppress(OSError, UnicodeError):  # Without a home to keep it in, it lasts for this start.
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        file.touch(0o600)
        keep_private(file)
        kept = file.read_text()
        if len(kept) == len(key):
            return kept
        file.write_text(key)
    return key


def _linux_account(client: _End, server: _End) -> int | None:
    """Return the user id that the kernel's tables list for the client's socket."""
    ports = f":{client[1]:04X} ", f":{server[1]:04X} "
    for table in _TABLES * _READINGS:
        with suppress(OSError), Path(table).open() as lines:
            for line in lines:
                if ports[0] not in line or ports[1] not in line:
                    continue
                _, near, far, _, _, _, _, uid, _, inode, *_ = line.split()
                # A socket that its program has closed has no inode, and is listed as root's.
                if (_listed_end(near), _listed_end(far)) == (client, server) and inode != "0":
                    return int(uid)
    return None


def _listed_end(listed: str) -> _End:
    """Read one end of a connection. The kernel prints 32-bit words in its own byte order."""
    host, port = listed.split(":")
    words = (int(host[at : at + 8], 16) for at in range(0, len(host), 8))
    return _end(b"".join(word.to_bytes(4, sys.byteorder) for word in words), int(port, 16))


def _is_in_own_process(client: _End, server: _End) -> bool:
    """Say whether one of this account's processes holds the client's socket."""

    def is_the_one(found: Any) -> bool:
        return bool(found.raddr) and (_end(*found.laddr), _end(*found.raddr)) == (client, server)

    try:
        pids = [found.pid for found in psutil.net_connections("tcp") if is_the_one(found)]
    except psutil.AccessDenied:  # macOS lists only one process's sockets at a time.
        pids = [*psutil.pids()]
    me = psutil.Process().username()
    for pid in filter(None, pids):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.username() == me and any(map(is_the_one, process.net_connections("tcp"))):
                return True
    return False


def _end(host: str | bytes, port: int) -> _End:
    """Return one end of a connection in a form that compares, with IPv4 taken out of IPv6."""
    address = ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address, port
