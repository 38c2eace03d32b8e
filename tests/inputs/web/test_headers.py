"""Responses that break the standard in ways that browsers and curl put up with."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sixway.inputs import limits
from sixway.suites.pages import documents
from tests.sample_pages import article
from tests.web_sites import Reply, redirect, sitemap, story


def response(*lines, status=b"200 OK", body=b""):
    return b"\r\n".join([b"HTTP/1.1 " + status, *lines, b"Connection: close", b"", body])


def test_odd_headers_do_not_lose_the_page(fetch, site):
    odd = [
        b"X-Frame-Options : DENY",
        b"X Powered By: steam",
        "Größe: 3".encode(),
        b": nameless",
        b"X-Folded: one\r\n two",
        b"X-Control: a\x01b",
        b"Content-Security-Policy: " + b"a" * 90_000,
        b"Content-Type: text/html\r\nContent-Type: text/html",
        b"Location: /a\r\nLocation: /a",
        b"Transfer-Encoding: identity",
        b"Set-Cookie: a=1; Expires=Thu, 99 Foo 99999999999 99:99:99 GMT; Max-Age=soon",
    ]
    urls = [
        site.add(f"/{number}", response(line, body=story(number).encode()))
        for number, line in enumerate(odd)
    ]
    early = b"HTTP/1.1 103 Early Hints\r\nContent-Type: image/png\r\n\r\n"
    urls.append(site.add("/early", early + response(body=story("early").encode())))
    got = fetch(*urls)
    assert not got.refused and sorted(got.names) == sorted(urls)


def test_headers_that_curl_refuses_cost_only_their_page(fetch, site):
    odd = site.add("/odd", response(b"No colon here", body=story("odd").encode()))
    assert "headers cannot be read" in fetch(odd, site.add("/good")).refused[odd]


def test_a_header_with_a_space_before_its_colon_counts(fetch, site, store):
    body = article(["Привет, гавань"]).encode("koi8-r")
    url = site.add("/a", response(b"Content-Type : text/html; charset=KOI8-R", body=body))
    assert "Привет, гавань" in next(documents(store, fetch(url).suite.id)).html


@pytest.mark.parametrize(
    ("lines", "path"),
    [
        (b"Location: /b\r\nLocation: /b", "/b"),
        (b"Location: /b\r\nLocation: /other", "/b"),
        (b"Location : /b", "/b"),
        (b"Location: /a b", "/a%20b"),
        (b"Server: caf\xe9\r\nLocation: /caf\xc3\xa9", "/caf%C3%A9"),
        (b"Location: /caf\xe9", "/caf%E9"),
    ],
)
def test_a_redirect_leads_to_its_first_location(fetch, site, lines, path):
    end = site.add(path)
    (entry,) = fetch(site.add("/a", response(lines, status=b"302 Found"))).entries
    assert entry.url == end


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_cookie_goes_back_as_it_came(fetch, site, encoding):
    cookie = "city=München".encode(encoding)
    start = response(b"Set-Cookie: " + cookie, b"Location: /b", status=b"302 Found")
    site.add("/b")
    assert fetch(site.add("/a", start)).names
    assert site.headers[-1]["Cookie"].encode("latin-1") == cookie


def test_a_fault_in_sixway_costs_only_its_address(fetch, site, monkeypatch):
    def faulty(content_type):
        if content_type == "text/html; odd":
            raise KeyError("odd")

    monkeypatch.setattr("w3lib.encoding.http_content_type_encoding", faulty)
    odd = site.add("/odd", Reply(story("odd"), type="text/html; odd"))
    got = fetch(odd, site.add("/good"))
    assert got.names == [site.url("/good")] and "fault in Sixway (KeyError)" in got.refused[odd]


def test_a_page_that_outgrows_the_limit_as_utf8_costs_only_itself(fetch, site, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 9000)
    body = f"<p>{'я' * 8000}".encode("koi8-r")
    big = site.add("/big", Reply(body, type="text/html; charset=koi8-r"))
    assert "over the limit" in fetch(big, site.add("/good")).refused[big]


def test_a_sitemap_that_moves_to_an_overlong_address_costs_only_itself(fetch, site):
    site.add("/" + "%20" * 3000 + "x", sitemap([site.add("/a")]))
    moved = site.add("/map", redirect("/" + " " * 3000 + "x"))
    assert "longer than" in fetch(site.add("/good"), sitemaps=[moved]).refused[moved]


NAMES = [b"Location", b"Set-Cookie", b"Content-Type", b"Content-Encoding", b"Retry-After", b"Date"]
PIECES = [b"a", b"=", b";", b",", b" ", b"%", b"[", b"9", b".", b"\xfc", b"\x7f", b"gzip", b"?"]
HEADER = st.tuples(
    st.sampled_from(NAMES), st.lists(st.sampled_from(PIECES), max_size=6).map(b"".join)
).map(b": ".join)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([b"200", b"302", b"503"]), st.lists(HEADER, max_size=3))
def test_any_headers_give_a_page_or_a_plain_refusal(fetch, site, status, lines):
    odd = site.add("/odd", response(*lines, status=status, body=story("odd").encode()))
    got = fetch(odd, site.add("/good"), refresh=True)
    assert odd in got.names or odd in got.refused
    assert "fault in Sixway" not in repr([got.refused, got.warnings])
