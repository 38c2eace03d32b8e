"""Fetching through a proxy of the test's own, which leads only to the test's own sites."""

import socket
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from sixway.errors import UserError
from tests.inputs.web.conftest import STANDS_FOR_PUBLIC
from tests.web_sites import redirect

LOGIN = f"Basic {b64encode(b'ann:s3cr@t').decode()}"


def with_login(url, password="s3cr%40t"):
    return url.replace("://", f"://ann:{password}@")


@pytest.mark.parametrize(
    ("variable", "schemes"),
    [
        ("HTTP_PROXY", {"http"}),
        ("HTTPS_PROXY", {"https"}),
        ("https_proxy", {"https"}),
        ("ALL_PROXY", {"http", "https"}),
    ],
)
def test_each_variable_is_used_for_its_schemes(
    fetch, site, new_site, new_proxy, certified, monkeypatch, variable, schemes
):
    safe = new_site(tls=certified("127.0.0.1"))
    proxy = new_proxy(site, safe)
    monkeypatch.setenv(variable, proxy.root)
    assert len(fetch(site.add("/a"), safe.add("/a")).names) == 2
    assert (site.url("/a") in proxy.asked) == ("http" in schemes)
    assert (f"{safe.ip}:{safe.port}" in proxy.asked) == ("https" in schemes)


def test_a_name_that_only_the_proxy_knows_is_fetched_with_its_certificate_checked(
    fetch, new_site, new_proxy, certified, monkeypatch
):
    far, false = (new_site(name=name, tls=certified("far.test")) for name in ("far.test", "x.test"))
    proxy = new_proxy(far, false, login=LOGIN)
    monkeypatch.setenv("HTTPS_PROXY", with_login(proxy.root).removeprefix("http://"))
    got = fetch(far.add("/a", redirect(far.add("/b"))), false.add("/a"))
    assert got.names == [far.url("/a")] and "is not trusted" in got.refused[false.url("/a")]
    assert not any(headers["Proxy-Authorization"] for headers in far.headers)


def test_a_proxy_may_speak_https(fetch, site, new_proxy, certified, monkeypatch):
    proxy = new_proxy(site, tls=certified("127.0.0.1"))
    monkeypatch.setenv("HTTP_PROXY", proxy.root)
    assert fetch(site.add("/a")).names and site.url("/a") in proxy.asked


@pytest.mark.parametrize(
    ("host", "no_proxy", "is_direct"),
    [
        ("www.news.test", "*", True),
        ("www.news.test", "other.test, news.test", True),
        ("www.news.test", ".NEWS.test", True),
        ("www.news.test", "*.news.test", True),
        ("www.news.test", "www.news.test:{port}", True),
        ("www.news.test", "www.news.test:1,ews.test,,", False),
        ("127.0.0.1", "127.0.0.1", True),
        ("127.0.0.1", "::1,127.0.0.0/8", True),
        ("127.0.0.1", "127.1.0.0/16", False),
    ],
)
def test_no_proxy_names_the_hosts_to_ask_directly(
    fetch, new_site, new_proxy, names, monkeypatch, host, no_proxy, is_direct
):
    names[host] = ["127.0.0.1"]
    proxy = new_proxy(site := new_site(name=host))
    monkeypatch.setenv("HTTP_PROXY", proxy.root)
    monkeypatch.setenv("NO_PROXY", no_proxy.format(port=site.port))
    assert fetch(site.add("/a")).names and bool(proxy.asked) != is_direct


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_failing_proxy_is_named_without_its_password_and_is_not_gone_round(
    fetch, new_site, new_proxy, certified, monkeypatch, scheme
):
    site = new_site(tls=certified("127.0.0.1") if scheme == "https" else None)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        causes = {
            with_login(new_proxy(site, login=LOGIN).root, "s3cr-wrong"): "407",
            with_login(f"http://127.0.0.1:{closed.getsockname()[1]}"): "Connection refused",
            with_login("http://127.0.0.1:port"): "",
            with_login("odd://127.0.0.1:1", "s3crät"): "",
        }
        for proxy, cause in causes.items():
            monkeypatch.setenv("ALL_PROXY", proxy)
            with pytest.raises(UserError, match=f"proxy that ALL_PROXY names.*{cause}") as caught:
                fetch(site.add("/a"))
            assert "s3cr" not in str(caught.value)
    assert site.connections == 0


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_hosted_server_asks_the_proxy_only_for_the_ip_address_that_it_checked(
    fetch, site, new_site, new_proxy, names, certified, monkeypatch, scheme
):
    names["news.test"] = [STANDS_FOR_PUBLIC]
    tls = certified("news.test") if scheme == "https" else None
    public, unknown = new_site(STANDS_FOR_PUBLIC, "news.test", tls), new_site(name="inside.test")
    proxy = new_proxy(public, site, unknown)
    monkeypatch.setenv("ALL_PROXY", proxy.root)
    inner = [site.add("/a"), unknown.add("/a")]
    inner += [public.add(f"/away-{number}", redirect(url)) for number, url in enumerate(inner)]
    got = fetch(public.add("/a"), *inner, hosted=True)
    assert got.names == [public.url("/a")] and got.refused.keys() == set(inner)
    assert "cannot check that it is public" in got.refused[unknown.url("/a")]
    assert set(proxy.asked) == {f"{STANDS_FOR_PUBLIC}:{public.port}"}
    assert not site.asked and not unknown.asked


def test_a_site_behind_the_proxy_cannot_lead_to_a_private_address(
    fetch, site, new_site, new_proxy, monkeypatch
):
    far = new_site(name="far.test")
    monkeypatch.setenv("HTTP_PROXY", new_proxy(far, site).root)
    with pytest.raises(UserError, match="a public site may not lead to it"):
        fetch(far.add("/a", redirect(site.add("/a"))))
    assert not site.asked


def test_a_socks_proxy_too_is_given_the_checked_ip_address(fetch, public, monkeypatch):
    def listen():
        with server.accept()[0] as connection:
            connection.recv(99)
            connection.sendall(b"\x05\x00")  # Version 5, with no login.
            return connection.recv(99)

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as threads:
        server.settimeout(60)
        request = threads.submit(listen)
        monkeypatch.setenv("ALL_PROXY", f"socks5h://127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(UserError, match="through the proxy that ALL_PROXY names"):
            fetch(public.add("/a"), hosted=True)
    assert request.result()[3:] == b"\x01" + socket.inet_aton(public.ip) + public.port.to_bytes(2)
