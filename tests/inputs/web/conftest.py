"""No test here looks a name up, or connects to anything but its own servers on loopback."""

import os
import socket
import ssl
from contextlib import ExitStack
from ipaddress import ip_address

import pytest
import trustme

from sixway.inputs.web import address
from sixway.store.suites import suite_entries
from sixway.suites.gathering import gather
from sixway.suites.sources import Sources
from tests.web_sites import Proxy, Site

STANDS_FOR_PUBLIC = "127.0.0.2"


@pytest.fixture(autouse=True)
def without_this_machines_settings(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The resolver: a name's addresses, or a function that gives them."""
    known = {}
    real_scope_of = address.scope_of

    def resolve(name):
        found = known.get(name, [name] if name.startswith("127.") else None)
        if found is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        found = found() if callable(found) else found
        assert all(ip_address(ip).is_loopback or ip.startswith("::ffff:127.") for ip in found)
        return found

    def scope_of(ip):
        return address.Scope.PUBLIC if ip == STANDS_FOR_PUBLIC else real_scope_of(ip)

    monkeypatch.setattr(address, "resolve", resolve)
    monkeypatch.setattr(address, "scope_of", scope_of)
    return known


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """Each wait that politeness asks for. The clock moves only by them."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr("sixway.inputs.web.client.sleep", sleep)
    monkeypatch.setattr("sixway.inputs.web.client.monotonic", lambda: sum(asked))
    return asked


@pytest.fixture
def new_site():
    with ExitStack() as stack:
        yield lambda *place, **more: stack.enter_context(Site(*place, **more))


@pytest.fixture
def new_proxy():
    with ExitStack() as stack:
        yield lambda *behind, **more: stack.enter_context(Proxy(*behind, **more))


@pytest.fixture
def certified(tmp_path, monkeypatch):
    """Makes a server's TLS settings for a name, from an authority that Sixway trusts or not."""
    ours = trustme.CA()
    ours.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def settings(name, trusted=True, **more):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        (ours if trusted else trustme.CA()).issue_cert(name, **more).configure_cert(tls)
        return tls

    return settings


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def public(new_site, names):
    names["news.test"] = [STANDS_FOR_PUBLIC]
    return new_site(STANDS_FOR_PUBLIC, "news.test")


class Got:
    def __init__(self, store, suite, added):
        entries = {entry.id: entry for entry in suite_entries(store, suite.id)}
        self.suite, self.entries = suite, [entries[number] for number in added.entry_ids]
        self.names = [entry.name for entry in self.entries]
        self.refused = {n.name: n.message for n in added.notices if n.kind == "refused"}
        self.warnings = [n.message for n in added.notices if n.kind == "warning"]


@pytest.fixture
def fetch(store):
    return lambda *urls, **more: Got(store, *gather(store, Sources(urls=urls, **more)))
