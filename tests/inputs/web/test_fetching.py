import gzip
import itertools
import socket
import threading
from base64 import b64encode
from datetime import datetime

import brotli
import pytest
import zstandard

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.suites.pages import documents
from tests.sample_pages import article
from tests.web_sites import Reply, redirect, robots, sitemap, story


def test_a_page_is_stored_with_the_address_where_it_ended(fetch, site):
    start = site.add("/old", redirect("new/caf%C3%A9?a=1#part", 301))
    site.add("/new/caf%C3%A9?a=1")
    (entry,) = fetch(start + "#top", start).entries
    assert (entry.name, entry.url) == (start, site.url("/new/caf%C3%A9?a=1"))
    assert site.asked == ["/robots.txt", "/old", "/new/caf%C3%A9?a=1"]
    assert all(headers["User-Agent"].startswith("Sixway") for headers in site.headers)


def test_nothing_in_a_page_causes_a_request(fetch, site):
    head = (
        '<meta http-equiv="refresh" content="0;url=/next"><link rel="canonical" href="/c">'
        '<script src="/s.js"></script><link rel="stylesheet" href="/s.css">'
    )
    html = article(['<img src="/i.png"><iframe src="/f"></iframe>Text'], head=head)
    assert fetch(site.add("/a", Reply(html, headers={"Refresh": "0;url=/r"}))).names
    assert site.asked == ["/robots.txt", "/a"]


def test_charsets_and_compression_are_undone(fetch, site, store):
    html = article(["Привет, гавань"])
    koi8 = Reply(html.encode("koi8-r"), type="text/html; charset=KOI8-R")
    meta = article(["Привет, гавань"], head='<meta charset="windows-1251">').encode("cp1251")
    urls = [site.add("/koi8", koi8), site.add("/meta", Reply(meta, type="text/html"))]
    for name, pack in (("gzip", gzip), ("br", brotli), ("zstd", zstandard)):
        packed = pack.compress((html + name).encode())
        urls.append(site.add(f"/{name}", Reply(packed, headers={"Content-Encoding": name})))
    pages = list(documents(store, fetch(*urls).suite.id))
    assert len(pages) == 5 and all("Привет, гавань" in page.html for page in pages)


def test_each_failure_has_its_cause_and_the_rest_run(fetch, site):
    gzipped, cut = {"Content-Encoding": "gzip"}, {"Content-Length": "9999"}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        causes = {
            site.url("/gone"): "404 Not Found",
            site.add("/shut", Reply(status=403)): "403 Forbidden",
            site.add("/challenge", Reply(story(1), 202)): "202 Accepted",
            site.add("/down", Reply(status=500)): "500 Internal",
            site.add("/pdf", Reply(b"%PDF-1.7", type="application/pdf")): "application/pdf",
            site.add("/sly", Reply(b"%PDF-1.7")): "This is a PDF",
            site.add("/text", Reply("Words", type="text/plain")): "not an HTML page",
            site.add("/map", sitemap([])): "--sitemap",
            site.add("/empty", ""): "empty",
            site.add("/loop", redirect("/loop")): "more than 10 times",
            site.add("/file", redirect("file:///notes.html")): "begin with http",
            site.add("/to-gone", redirect("/gone")): f"to {site.url('/gone')}. The server answered",
            site.add("/cut", Reply([b"<p>Half"], headers=cut)): "broke off",
            site.add("/bad", Reply(b"\x1f\x8bnonsense" * 9, headers=gzipped)): "damaged",
            site.add("/half", Reply(gzip.compress(story(2).encode())[:-40], 200, gzipped)): "short",
            f"http://127.0.0.1:{closed.getsockname()[1]}/": "Connection refused",
            "http://nowhere.test/": "nowhere.test was not found",
            "ftp://nowhere.test/a": "begin with http",
            "http://nowhere.test:99999/": "well-formed",
            "http://[::1/": "well-formed",
        }
        got = fetch(*causes, site.add("/good"))
    assert got.names == [site.url("/good")] and got.refused.keys() == causes.keys()
    assert not {url: why for url, why in got.refused.items() if causes[url] not in why}


def test_size_is_bounded_as_sent_and_as_unpacked(fetch, site):
    bomb = zstandard.compress(b" " * 4 * limits.PAGE_BYTES)
    urls = [
        site.add("/bomb", Reply(bomb, headers={"Content-Encoding": "zstd"})),
        site.add("/endless", Reply(itertools.repeat(b"<p>More</p>" * 9999))),
    ]
    got = fetch(*urls, site.add("/good"))
    assert got.refused == dict.fromkeys(urls, "The page is over the limit of 32 MB.")


def test_a_drip_meets_a_deadline_and_its_host_is_given_up(fetch, site, new_site, monkeypatch):
    def drip():
        while not site.closing.wait(0.02):
            yield b"<p>"

    monkeypatch.setattr(limits, "REQUEST_SECONDS", 1)
    urls = [site.add(f"/{number}", lambda _: Reply(drip())) for number in range(5)]
    got = fetch(*urls, new_site().add("/good"))
    assert all("did not finish its answer in 1 " in got.refused[url] for url in urls)
    assert len(site.asked) == 1 + limits.HOST_FAILURES


def test_robots_are_obeyed_at_each_hop(fetch, site, new_site):
    other = new_site()
    site["/robots.txt"] = robots(
        "\ufeffUser-agent: sixway", "Disallow: /*/draft$", "", "User-agent: *", "Disallow: /"
    )
    other["/robots.txt"] = redirect(other.add("/rules", robots("User-agent: *", "Disallow: /")))
    barred = [site.add("/a/draft"), site.add("/out", redirect(other.add("/a")))]
    barred.append(site.add("/in", redirect("/a/draft")))
    got = fetch(*barred, site.add("/a/drafted"))
    assert all("robots.txt does not allow it" in got.refused[url] for url in barred)
    assert "/a/draft" not in site.asked and other.asked == ["/robots.txt", "/rules"]
    assert site.asked.count("/robots.txt") == 1 and len(got.names) == 1


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_failing_robots_file_allows_nothing(fetch, site, status):
    site["/robots.txt"] = Reply(status=status)
    with pytest.raises(UserError, match=f"robots.txt could not be read.*{status}"):
        fetch(*site.stories(2))
    assert set(site.asked) == {"/robots.txt"}


def test_a_host_is_asked_at_its_pace(fetch, public, waits):
    fetch(*public.stories(3))
    assert waits == [limits.HOST_GAP_SECONDS] * 3


def test_crawl_delay_is_kept_or_the_host_is_left_alone(fetch, site, new_site, waits):
    slow = new_site()
    site["/robots.txt"] = robots("User-agent: *", "Crawl-delay: 7")
    slow["/robots.txt"] = robots("User-agent: *", "Crawl-delay: 3600")
    got = fetch(*site.stories(3), slow.add("/a"))
    assert waits == [7, 7, 7] and "3,600 seconds" in got.refused[slow.url("/a")]
    assert slow.asked == ["/robots.txt"]


def test_retry_after_is_waited_for(fetch, site, waits):
    dated = {
        "Date": "Fri, 01 May 2026 10:00:00 GMT",
        "Retry-After": "Fri, 01 May 2026 10:00:40 GMT",
    }
    replies = [Reply(status=429, headers={"Retry-After": "9"}), Reply(status=503, headers=dated)]
    assert fetch(site.add("/a", [*replies, story(1)])).names and waits == [9, 40]


def test_a_long_retry_after_ends_the_asking(fetch, site, new_site):
    busy = Reply(status=429, headers={"Retry-After": "86400"})
    got = fetch(*(site.add(f"/{n}", busy) for n in range(4)), new_site().add("/a"))
    assert len(site.asked) == 2 and len(got.refused) == 4
    assert all("86,400 seconds" in why for why in got.refused.values())


def test_hosts_are_asked_at_once(fetch, new_site):
    sites, together = [new_site() for _ in range(4)], threading.Barrier(4, timeout=20)
    urls = [site.add("/a", lambda _: story(together.wait())) for site in sites]
    assert len(fetch(*urls).names) == 4


def test_a_cookie_lasts_for_one_address(fetch, site):
    def gate(headers):
        again = Reply(status=302, headers={"Location": "/a", "Set-Cookie": "seen=1"})
        return story(1) if headers["Cookie"] == "seen=1" else again

    other = site.add("/b", lambda headers: Reply(story(2), 400 if headers["Cookie"] else 200))
    for seed in range(4):
        assert len(fetch(site.add("/a", gate), other, seed=seed, refresh=True).names) == 2


def test_credentials_reach_their_own_host_and_nothing_else(fetch, site, new_site, store):
    login, other = f"Basic {b64encode(b'ann:s3cr@t').decode()}", new_site()

    def guarded(reply):
        return lambda headers: reply if headers["Authorization"] == login else Reply(status=401)

    def typed(url):
        return url.replace("://", "://ann:s3cr%40t@")

    listed = [site.add("/b", guarded(story(2))), typed(other.add("/b"))]
    urls = [
        site.add("/a?api_key=s3cr3t&page=2", guarded(story(1))),
        site.add("/out", redirect(other.add("/a"))),
        site.url("/gone"),
        "http://nowhere.test:port/",
    ]
    got = fetch(*map(typed, urls), sitemaps=[typed(site.add("/map", guarded(sitemap(listed))))])
    assert len(got.names) == 4 and site.url("/a?api_key=hidden&page=2") in got.names
    assert not any(headers["Authorization"] for headers in other.headers)
    assert len(got.refused) == 2 and "s3cr" not in repr(vars(got))
    stored = b"".join(file.read_bytes() for file in store.file.parent.glob("results.db*"))
    assert b"s3cr" not in stored and login[6:].encode() not in stored


def test_a_certificate_must_be_trusted_and_for_that_name(fetch, new_site, names, certified):
    names["safe.test"] = ["127.0.0.1"]
    good, untrusted, misnamed, expired = (
        new_site(name="safe.test", tls=tls)
        for tls in (
            certified("safe.test"),
            certified("safe.test", trusted=False),
            certified("other.test"),
            certified("safe.test", not_after=datetime(2020, 1, 1)),
        )
    )
    causes = {untrusted: "issuer", misnamed: "hostname", expired: "expired"}
    plain = new_site().add("/a").replace("http:", "https:")
    got = fetch(good.add("/a"), plain, *(site.add("/a") for site in causes))
    assert got.names == [good.url("/a")] and "may speak only plain HTTP" in got.refused[plain]
    for site, cause in causes.items():
        why = got.refused[site.url("/a")]
        assert f"The certificate of safe.test:{site.port} is not trusted" in why
        assert cause in why.lower() and not site.asked


def test_an_authority_of_ones_own_counts_only_where_it_is_named(
    fetch, new_site, certified, monkeypatch
):
    url = new_site(tls=certified("127.0.0.1")).add("/a")
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(UserError, match="is not trusted"):
        fetch(url)
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    with pytest.raises(UserError, match="SSL_CERT_FILE"):
        fetch(url)


def test_a_login_is_not_sent_on_from_https_to_http(fetch, site, new_site, certified):
    safe = new_site(tls=certified("127.0.0.1"))
    url = safe.add("/a", redirect(site.add("/a")))
    assert fetch(url.replace("://", "://ann:secret@")).names == [url]
    assert safe.headers[-1]["Authorization"] and not site.headers[-1]["Authorization"]
