import gzip
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixway.inputs import limits

PAGE = "<p>Hello</p>"
FILES = {"./b.txt": "Hello", "./a.html": PAGE, "./._a.html": "\0", "./é/c.html": PAGE}
FILES |= {"./b.html": PAGE, f"../{'long' * 40}.html": PAGE}


def special(kind, target=""):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, target
    return member


@pytest.mark.parametrize(
    ("name", "compression"),
    [
        ("a.tar", ""),
        ("a.TAR.GZ", "gz"),
        ("a.tgz", "gz"),
        ("a.tar.bz2", "bz2"),
        ("a.tbz2", "bz2"),
        ("a.tar.xz", "xz"),
        ("a.txz", "xz"),
        ("unpacked by the browser.tar.gz", ""),
        ("download", "gz"),
    ],
)
def test_a_tar_reads_as_a_zip_of_the_same_files(upload, tarred, zipped, name, compression):
    result = upload({name: tarred(FILES, compression)})
    assert result == upload({"a.zip": zipped(FILES)})
    assert (len(result), result.pages["b.html"].reference) == (4, "Hello")


def test_links_and_special_members_are_never_followed(upload, tarred, tmp_path):
    (tmp_path / "outside.html").write_text("<p>Outside")
    odd = {
        "a.txt": special(tarfile.SYMTYPE, "a.html"),
        "b.html": special(tarfile.SYMTYPE, str(tmp_path / "outside.html")),
        "c.html": special(tarfile.LNKTYPE, "a.html"),
        "d.html": special(tarfile.FIFOTYPE),
        "e.html": special(tarfile.CHRTYPE),
    }
    result = upload({"a.tar": tarred({"a.html": PAGE, "f": special(tarfile.DIRTYPE), **odd})})
    assert [(page.name, page.reference) for page in result.pages.values()] == [("a.html", None)]
    assert result.notices.keys() == odd.keys()


def test_tars_and_zips_nest_to_one_limit(upload, tarred, zipped):
    inner = tarred({"c.html": PAGE, "3.zip": zipped({"d.html": PAGE})})
    middle = zipped({"b.html": PAGE, "2.tar": inner})
    result = upload({"a.tar.xz": tarred({"a.html": PAGE, "1.zip": middle}, "xz")})
    assert set(result.pages) == {"a.html", "1.zip/b.html", "1.zip/2.tar/c.html"}
    assert "deep" in result.notices["1.zip/2.tar/3.zip"]


@pytest.mark.parametrize("size", [0, 100, 520, 1024, 1100])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_tar_cut_short_is_refused_whole(upload, tarred, pack, size):
    (notice,) = upload({"a.tar": pack(tarred({"a.html": PAGE, "a.txt": "Hello"})[:size])})
    assert "cut short" in notice.message


def test_a_wrong_checksum_is_noticed(upload, tarred):
    archive = gzip.compress(tarred({"a.html": PAGE}), 0).replace(b"Hello", b"Jello")
    (notice,) = upload({"a.tgz": archive})
    assert "damaged" in notice.message


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("ARCHIVE_BYTES", 2000, "over the limit"), ("ARCHIVE_ENTRIES", 2, "limit of 2 files")],
)
def test_a_tar_past_a_limit_is_refused_whole(upload, tarred, monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    (notice,) = upload({"a.tgz": tarred({f"{n}.html": PAGE for n in range(3)}, "gz")})
    assert words in notice.message


@pytest.mark.parametrize(
    ("kind", "words"), [(tarfile.REGTYPE, "unpacks to over"), (tarfile.XHDTYPE, "damaged")]
)
def test_a_bomb_is_refused_by_its_header(upload, kind, words):
    member = special(kind)
    member.name, member.size = "a.html", 4096 * limits.MB
    (notice,) = upload({"a.tgz": gzip.compress(member.tobuf())})
    assert words in notice.message


def test_a_tar_is_charged_once_for_what_it_holds(upload, tarred, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", limits.MB)
    assert upload({"a.txz": tarred({"a.html": PAGE * 70_000}, "xz")}).page.html == PAGE * 70_000


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(["", "gz", "bz2", "xz"]),
    st.lists(st.tuples(st.integers(0, 8000), st.integers(0, 255)), min_size=1, max_size=3),
)
def test_no_damage_to_a_tar_raises(upload, tarred, compression, damage):
    archive = bytearray(tarred(FILES, compression))
    for position, value in damage:
        archive[position % len(archive)] = value
    assert upload({"a.tar": bytes(archive)})
