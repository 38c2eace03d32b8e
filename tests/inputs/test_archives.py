import gzip
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixway.inputs import limits

PAGE = "<p>Hello</p>"


def test_entry_names_are_only_names(upload, zipped):
    result = upload({"a.zip": zipped({"../../a.html": PAGE, "/b.html": PAGE, "c\\d.html": PAGE})})
    assert list(result.pages) == ["a.html", "b.html", "c/d.html"]


def test_utf8_names_that_the_zip_does_not_declare(upload, zipped):
    archive = zipped({"cafXX.html": PAGE}).replace(b"XX", "é".encode())
    assert upload({"a.zip": archive}).page.name == "café.html"


def test_zips_nest_to_a_limit(upload, zipped):
    archive = zipped({"a.html": PAGE})
    for _ in range(limits.ARCHIVE_DEPTH):
        archive = zipped({"a.html": PAGE, "in.zip": archive})
    result = upload({"out.zip": archive})
    assert list(result.pages) == ["a.html", "in.zip/a.html", "in.zip/in.zip/a.html"]
    assert "deep" in result.notices["in.zip/in.zip/in.zip"]


def test_an_encrypted_zip_gives_one_notice(upload):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in ("a.html", "b.html"):
            archive.writestr(name, PAGE)
            archive.getinfo(name).flag_bits |= 1
    (notice,) = upload({"a.zip": buffer.getvalue()})
    assert notice.name == "a.zip"
    assert "password" in notice.message


def test_a_damaged_entry_costs_only_itself(upload):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.html", "<p>Damage</p>")
        archive.writestr("b.html", PAGE)
    result = upload({"a.zip": buffer.getvalue().replace(b"Damage", b"damage")})
    assert list(result.pages) == ["b.html"]
    assert "damaged" in result.notices["a.html"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), min_size=1, max_size=3))
def test_no_damage_to_a_zip_raises(upload, zipped, damage):
    archive = bytearray(zipped({"é.html": PAGE, "é.txt": "Hello", "b.jsonl": '{"html": "<p>b"}'}))
    for position, value in damage:
        archive[position % len(archive)] = value
    assert upload({"a.zip": bytes(archive)})


def test_a_20_mb_page_is_read(upload):
    html = PAGE * (21 * limits.MB // len(PAGE))
    assert upload({"a.html.gz": gzip.compress(html.encode(), 1)}).page.html == html


def test_a_gzip_bomb_is_refused(upload):
    bomb = gzip.compress(b"<p>" * limits.MB) * 2000
    result = upload({"a.html.gz": bomb, "b.html": PAGE})
    assert "over the limit of 32 MB" in result.notices["a.html.gz"]
    assert list(result.pages) == ["b.html"]


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("ARCHIVE_BYTES", 100, "over the limit"), ("ARCHIVE_ENTRIES", 2, "limit of 2 files")],
)
def test_a_zip_past_a_limit_is_refused_whole(upload, zipped, monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    (notice,) = upload({"a.zip": zipped({f"{n}.html": PAGE for n in range(3)})})
    assert words in notice.message


def test_a_zip_bomb_is_refused_before_it_is_unpacked(upload, zipped, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", limits.MB)
    (notice,) = upload({"a.zip": zipped({f"{n}.html": PAGE * 50_000 for n in range(4)})})
    assert notice.name == "a.zip"
    assert "unpacks to over" in notice.message


def test_layers_of_compression_share_one_budget(upload, zipped, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", limits.MB)
    inner = zipped({f"{n}.html.gz": gzip.compress(PAGE.encode() * 50_000) for n in range(20)})
    result = upload({"a.zip": zipped({"in.zip": inner}), "b.html": PAGE})
    assert list(result.pages) == ["a.zip/0.html.gz", "b.html"]
    assert list(result.notices) == ["a.zip"]


def test_names_in_gbk_and_shift_jis_stay_whole_and_paired(read, cases):
    result = read(cases / "names.zip")
    assert not result.notices
    assert [("/" in name, bool(page.reference)) for name, page in result.pages.items()] == [
        (False, True),
        (False, False),
    ]


def test_legacy_names_that_differ_in_one_byte_keep_their_own_sidecars(upload, zipped):
    files = {"d/XX.html": PAGE, "d/YY.html": PAGE, "d/YY.txt": "second", "d/XX.txt": "first"}
    archive = zipped(files).replace(b"d/XX", b"d/\x95\\").replace(b"d/YY", b"d/\x95_")
    pages = upload({"a.zip": archive}).pages
    assert {name: page.reference for name, page in pages.items()} == {
        "d/ò＼.html": "first",
        "d/ò_.html": "second",
    }
