"""Ask the operating system whose program is at the other end of a loopback connection."""

import os
import socket
import sys
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import Any

import psutil

Address = tuple[str, int]
_End = tuple[IPv4Address | IPv6Address, int]

_TABLES = ("/proc/net/tcp", "/proc/net/tcp6")
# A table is read in pieces, so a line can be missed while other connections come and go.
_READINGS = 3


def is_own_connection(client: Address, server: Address) -> bool:
    """True only if the system says that the client's socket belongs to this process's account."""
    try:
        ends = _end(*client), _end(*server)
    except ValueError:
        return False
    if sys.platform == "linux":
        return _linux_account(*ends) == os.geteuid()
    return _is_in_own_process(*ends)


def system_can_tell() -> bool:
    """Whether the account of every local browser is known for certain.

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


def _linux_account(client: _End, server: _End) -> int | None:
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
    """The kernel prints an address as 32-bit numbers, each in the machine's own byte order."""
    host, port = listed.split(":")
    words = (int(host[at : at + 8], 16) for at in range(0, len(host), 8))
    return _end(b"".join(word.to_bytes(4, sys.byteorder) for word in words), int(port, 16))


def _is_in_own_process(client: _End, server: _End) -> bool:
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
    address = ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address, port
