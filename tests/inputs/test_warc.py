import gzip
import io
import random
import re
import zlib

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from sixway.inputs import limits, read_uploads

HTML = "<html><p>Привет, мир</p></html>"
BODY = HTML.encode()
URL = "https://a.example/x"


def record(body=BODY, *headers, status=200, media="text/html", kind="response", more=""):
    lines = [f"HTTP/1.1 {status} X", *([f"Content-Type: {media}"] if media else []), *headers]
    block = "\r\n".join([*lines, "", ""]).encode() + body
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{URL}>\r\n{more}"
        f"Content-Type: application/http; msgtype={kind}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def brotli(body):
    """One uncompressed block."""
    return ((len(body) - 1) << 4 | 1 << 20).to_bytes(3, "little") + body + b"\x03"


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:11], body[11:], b""))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_only_successful_html_responses_are_pages(upload, pack):
    records = [
        record(kind="request"),
        record(),
        record(status=404),
        record(status=301),
        record(b"\x89PNG", media="image/png"),
        record(b"broken", "Content-Encoding: what", media="image/png"),
        record(b"{}", media=None),
        record(media=None),
        record(media="Application/XHTML+xml"),
    ]
    result = upload({"c.warc.gz": b"".join(map(pack, records))})
    assert [page.name for page in result] == [f"c.warc.gz:{n} {URL}" for n in (2, 8, 9)]
    assert {(page.html, page.url) for page in result} == {(HTML, URL)}


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (chunked(BODY), ["Transfer-Encoding: chunked"]),
        (BODY, ["Transfer-Encoding: chunked"]),
        (BODY, ["Content-Encoding: identity"]),
        (BODY, ["Content-Encoding: gzip"]),
        (gzip.compress(BODY), ["content-encoding: GZIP"]),
        (zlib.compress(BODY), ["Content-Encoding: deflate"]),
        (zlib.compress(BODY, wbits=-15), ["Content-Encoding: deflate"]),
        (gzip.compress(BODY), ["Content-Encoding: deflate"]),
        (gzip.compress(BODY[:9]) + gzip.compress(BODY[9:]), ["Content-Encoding: gzip"]),
        (gzip.compress(BODY) + b"<!-- cached -->", ["Content-Encoding: gzip"]),
        (BODY, ["Content-Encoding: gzip", "Content-Length: 999"]),
        (zstandard.compress(BODY), ["Content-Encoding: zstd"]),
        (brotli(BODY), ["Content-Encoding: br"]),
        (chunked(gzip.compress(BODY)), ["Transfer-Encoding: chunked", "Content-Encoding: gzip"]),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, list) else "",
)
def test_http_encodings(upload, body, headers):
    assert upload({"c.warc": record(body, *headers)}).page.html == HTML


def test_the_http_charset_beats_the_meta(upload):
    html = '<meta charset="utf-8">' + HTML
    warc = record(html.encode("koi8-r"), media="text/html; charset=KOI8-R")
    assert upload({"c.warc": warc}).page.html == html


def test_a_bad_record_costs_only_itself(upload):
    bad = [
        record(b""),
        record(b"%PDF-1.4"),
        record(gzip.compress(BODY)[:10], "Content-Encoding: gzip"),
    ]
    bad += [record(gzip.compress(b"<p>" * 12_000_000, 1), "Content-Encoding: gzip")]
    result = upload({"c.warc": b"".join([*bad, record()])})
    assert list(result.notices) == [f"c.warc:{n} {URL}" for n in (1, 2, 3, 4)]
    assert list(result.pages) == [f"c.warc:5 {URL}"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("lost", [20, 60, 150])
def test_a_truncated_warc_gives_its_whole_records_and_no_half_page(upload, pack, lost):
    page, notice = upload({"c.warc": (pack(record()) * 2)[:-lost]})
    assert page.html == HTML
    assert notice.name == "c.warc"


def test_a_page_that_the_crawler_cut_has_a_warning(upload):
    page, notice = upload({"c.warc": record(more="WARC-Truncated: length\r\n")})
    assert (notice.name, notice.kind) == (page.name, "warning")


def test_a_warc_with_no_page_says_so(upload):
    assert "no successful HTML" in upload({"c.warc": record(status=500)}).notices["c.warc"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), min_size=1, max_size=3))
def test_no_damage_to_a_warc_raises(upload, damage):
    warc = bytearray(record(chunked(BODY), "Transfer-Encoding: chunked") * 2)
    for position, value in damage:
        warc[position % len(warc)] = value
    assert upload({"c.warc": bytes(warc)})


def test_records_are_streamed():
    noise = random.Random(0)
    records = (record(b"<p>" + noise.randbytes(5000).hex().encode()) for _ in range(200))
    file = io.BytesIO(b"".join(map(gzip.compress, records)))
    assert next(read_uploads([("c.warc.gz", file)])).url == URL
    assert file.tell() < len(file.getvalue()) / 4


def test_every_kind_of_record_that_crawlers_write(read, cases):
    result = read(cases / "mix.warc")
    pages = {page.url.rpartition("/")[2]: page.html for page in result.pages.values()}
    assert len(pages) == 23
    assert "revisit" not in pages
    for case, word in {"resource": "resource", "noct": "noct", "100": "early"}.items():
        assert pages[case].startswith("<!doctype html>")
        assert f"<p>{word} café</p>" in pages[case]
    assert pages["2022"] == "<p>日本語です</p>"
    cut = {f"trunc-{coding}" for coding in ("plain", "gzip", "chunk", "br")}
    cut |= {"cut-br-unflagged", "cut-plain-unflagged", "seg"}
    told = {name.rpartition("/")[2]: message for name, message in result.notices.items()}
    assert told == dict.fromkeys(cut, "The crawler stored only the start of this page.")
    assert all(" café</p><p>0." in pages[case] for case in cut)


@pytest.mark.parametrize(
    ("pack", "header"),
    [
        (gzip.compress, "Content-Encoding: gzip"),
        (zlib.compress, "Content-Encoding: deflate"),
        (lambda body: zlib.compress(body, wbits=-15), "Content-Encoding: deflate"),
        (zstandard.compress, "Content-Encoding: zstd"),
        (chunked, "Transfer-Encoding: chunked"),
    ],
)
def test_a_body_cut_short_gives_its_start_and_a_warning(upload, pack, header):
    html = "<p>" + random.Random(0).randbytes(200_000).hex()
    page, notice = upload({"c.warc": record(pack(html.encode())[:-2000], header)})
    assert html.startswith(page.html)
    assert len(page.html) > 390_000
    assert "only the start" in notice.message


def test_a_missing_last_chunk_loses_nothing(upload):
    warc = record(chunked(BODY)[:-5], "Transfer-Encoding: chunked")
    assert [page.html for page in upload({"c.warc": warc}).pages.values()] == [HTML]


@pytest.mark.parametrize(("status", "pages"), [(b"200", 1), (b"404", 0)])
def test_the_status_after_interim_responses_decides(upload, status, pages):
    rest = b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 %s X\r\n\r\n" % status
    result = upload({"c.warc": record(rest + BODY, status=100, media=None)})
    assert [page.html for page in result.pages.values()] == [HTML] * pages


class Counted(io.BytesIO):
    taken = 0

    def read(self, size=-1):
        data = super().read(size)
        self.taken += len(data)
        return data


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        (b"WARC/1.0\r\nWARC-Type: metadata\r\nContent-Length: 9000000000\r\n\r\n", b"\0"),
        (b"", b"\r\n"),
        (b"", b"WARC/1.0\r\nContent-Length: 0\r\n\r\n\r\n\r\n"),
    ],
    ids=["one record", "blank lines", "empty records"],
)
def test_a_bomb_is_refused_from_its_start(start, filler):
    megabyte = gzip.compress(filler * (limits.MB // len(filler)))
    file = Counted(gzip.compress(record() + start) + megabyte * 1000)
    page, notice = read_uploads([("c.warc.gz", file)])
    assert (page.html, notice.name, notice.kind) == (HTML, "c.warc.gz", "refused")
    assert file.taken < 150 * len(megabyte)


@pytest.mark.parametrize("name", ["crawl.wacz", "crawl.zip"])
def test_a_wacz_is_read_as_its_warc(upload, cases, name):
    page = upload({name: (cases / "crawl.wacz").read_bytes()}).page
    assert (page.url, "ok café" in page.html) == ("http://e.test/ok", True)


def test_field_names_may_be_in_lower_case(read, cases):
    result = read(cases / "lower-case.warc")
    assert [page.url for page in result.pages.values()] == [
        "http://a.test/low",
        "http://a.test/low2",
    ]
    assert not result.notices


@settings(max_examples=30)
@given(st.randoms(), st.sampled_from([bytes, gzip.compress]))
def test_the_case_of_field_names_makes_no_difference(upload, chance, pack):
    html = f"{HTML}\r\n\r\nWARC/1.0\r\ncontent-length: 1\r\n\r\n<p>A record, quoted</p>"
    records = [record(BODY * 9999, kind="request"), record(html.encode()), record(kind="resource")]

    def respelt(whole):
        head, blank, rest = whole.partition(b"\r\n\r\n")
        case = chance.choice([bytes.lower, bytes.upper, bytes.title])
        return re.sub(rb"\n[\w-]+:", lambda name: case(name[0]), head) + blank + rest

    usual = list(upload({"c.warc": b"".join(records)}))
    assert len(usual) == 2 and "content-length: 1" in usual[0].html
    assert list(upload({"c.warc": b"".join(pack(respelt(each)) for each in records)})) == usual
