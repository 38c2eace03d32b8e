import os
import socket
import sys
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

from sixway.team.local import is_own_connection, system_can_tell
from tests.pages.hosted_servers import tunnel

WAYS = [("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("127.0.0.1", "::ffff:127.0.0.1")]


@pytest.fixture(params=["linux", "win32", "darwin"])
def system(request, monkeypatch):
    """The other systems' ways of asking work on Linux too."""

    def refuse(kind):
        raise psutil.AccessDenied

    pretended = SimpleNamespace(platform=request.param, byteorder=sys.byteorder)
    monkeypatch.setattr("sixway.team.local.sys", pretended)
    if request.param == "darwin":
        monkeypatch.setattr(psutil, "net_connections", refuse)


def listen(host):
    return socket.create_server(
        (host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET
    )


def is_own(accepted):
    return is_own_connection(accepted.getpeername()[:2], accepted.getsockname()[:2])


@pytest.mark.parametrize(("host", "dialled"), WAYS)
def test_a_connection_is_ours_only_while_our_program_holds_it(system, host, dialled):
    with listen(host) as server:
        client = socket.create_connection((dialled, server.getsockname()[1]))
        with server.accept()[0] as accepted:
            assert is_own(accepted)
            client.close()
            assert not is_own(accepted)


@pytest.mark.parametrize(("host", "dialled"), WAYS)
def test_another_accounts_connection_is_not_ours(system, host, dialled):
    with listen(host) as server:
        target = SimpleNamespace(port=server.getsockname()[1])
        with (
            tunnel(target, "nobody", dialled) as theirs,
            socket.create_connection(("127.0.0.1", urlsplit(theirs.url).port)),
            server.accept()[0] as accepted,
        ):
            assert not is_own(accepted)


def test_a_system_with_no_table_of_sockets_cannot_tell(monkeypatch):
    assert system_can_tell()
    monkeypatch.setattr("sixway.team.local._TABLES", (os.devnull,))
    assert not system_can_tell()
