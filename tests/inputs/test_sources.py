import gzip
import io
import os
import random
import subprocess
import sys

import pytest

from sixway.errors import UserError
from sixway.inputs import read_paths, read_uploads
from sixway.paths import APP_ROOT

PAGE = "<html><body><p>Hello</p></body></html>"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


def test_every_form_of_page_is_read_in_natural_order(bring):
    result = bring(
        {
            "page10.HTM": PAGE,
            "Page2.xhtml": PAGE,
            "page1.html.gz": gzip.compress(PAGE.encode()),
            "site/index.php?id=3": PAGE,
            "site/gzip-inside.html": gzip.compress(PAGE.encode()),
            "site/plain-inside.html.gz": PAGE,
        }
    )
    assert [page.name for page in result] == [
        "page1.html.gz",
        "Page2.xhtml",
        "page10.HTM",
        "site/gzip-inside.html",
        "site/index.php?id=3",
        "site/plain-inside.html.gz",
    ]
    assert {page.html for page in result} == {PAGE}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.html", b"", "empty"),
        ("a.html", b"\xef\xbb\xbf \r\n", "empty"),
        ("a.html", b"%PDF-1.4\n1 0 obj", "PDF"),
        ("a.pdf", b"%PDF-1.4\n1 0 obj", "PDF"),
        ("a.html", PNG, "image"),
        ("a.png", PNG, "image"),
        ("a.html", b'<?xml version="1.0"?>\n<svg width="1"><g/></svg>\n', "image"),
        ("a.html", random.Random(0).randbytes(5000), "binary"),
        ("a.html.gz", gzip.compress(PAGE.encode())[:-12], "cut short"),
        ("a.html.gz", b"\x1f\x8b" + bytes(30), "damaged"),
        ("a.zip", b"PK\x03\x04 and no more", "damaged"),
        ("a.csv", b"url,title\n", "not HTML"),
        ("a.txt", b"The wanted text", "no page beside it"),
        ("a.mhtml", b"Subject: hello\n\nNo page", "not an MHTML"),
        ("a.warc", b"hello", "not a WARC"),
        ("a.jsonl", b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_and_the_rest_go_on(bring, name, content, cause):
    result = bring({name: content, "b.html": PAGE})
    assert list(result.pages) == ["b.html"]
    assert list(result.notices) == [name]
    assert cause in result.notices[name]


def test_clutter_makes_no_noise(bring):
    clutter = ["a_files/ad.html", "a_files/b/c.png", "a-Dateien/d.html", "__MACOSX/e.html"]
    clutter += ["._a.html", ".git/f.html", ".DS_Store", "LICENSE", "README.txt", "css/site.css"]
    assert bring({"a.html": PAGE} | dict.fromkeys(clutter, PAGE)).page.name == "a.html"


def test_a_folder_that_is_only_named_like_a_saved_pages_is_read(bring):
    assert bring({"html_files/a.html": PAGE}).page.name == "html_files/a.html"


def test_a_fragment_is_a_page_and_plain_text_gets_a_warning(upload):
    result = upload({"a.html": "<li>One", "b.html": "Just words"})
    assert list(result.pages) == ["a.html", "b.html"]
    assert list(result.notices) == ["b.html"]


def test_a_missing_path_is_an_error_before_anything_is_read(folder):
    root = folder({"a.html": PAGE})
    with pytest.raises(UserError, match=r"gone\.html"):
        read_paths([root / "a.html", root / "gone.html"])


def test_namesakes_get_distinct_names_and_their_own_sidecars(folder, read, upload, zipped):
    files = {"x/a.html": PAGE, "x/a.txt": "x", "y/a.html": PAGE, "y/a.txt": "y", "y/b.html": PAGE}
    root = folder(files)
    pages = read(root / "x/a.html", root / "y/a.html", root / "y/b.html").pages
    references = {name: page.reference for name, page in pages.items()}
    assert references == {"x/a.html": "x", "y/a.html": "y", "b.html": None}
    assert list(read(root / "x", root / "y").pages) == ["x/a.html", "y/a.html", "y/b.html"]
    twice = upload([("a.html", PAGE), ("a.txt", "x"), ("a.html", PAGE), ("a.txt", "y")])
    assert [(p.name, p.reference) for p in twice] == [("a.html", "x"), ("copy 2/a.html", "y")]
    archive = zipped({"a.html": PAGE})
    assert list(upload({"x.zip": archive, "y.zip": archive}).pages) == [
        "x.zip/a.html",
        "y.zip/a.html",
    ]


def test_a_shell_glob_reads_like_its_folder(folder, read):
    root = folder({"a.html": PAGE, "a.txt": "x", "a_files/ad.html": PAGE, "b/c.html": PAGE})
    assert read(*root.iterdir()) == read(root)


def test_a_hidden_folder_is_read_when_named(folder, read):
    assert read(folder({".cache/a.html": PAGE}) / ".cache").page.name == "a.html"


def test_having_no_pages_is_said(folder, read, upload, zipped):
    assert "no pages" in read(folder({"a/LICENSE": "MIT"}) / "a").notices["a"]
    assert "no pages" in upload({"a.zip": zipped({})}).notices["a.zip"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and any bytes in names")
def test_links_pipes_and_odd_names_cost_only_themselves(folder, read):
    root = folder({"a/b.html": PAGE, os.fsdecode(b"caf\xe9.html"): PAGE})
    (root / "a/loop").symlink_to(root)
    (root / "broken.html").symlink_to(root / "gone")
    (root / "self.html").symlink_to(root / "self.html")
    os.mkfifo(root / "pipe.html")
    result = read(root)
    assert list(result.pages) == ["a/b.html", "caf\\xe9.html"]
    assert set(result.notices) == {"a/loop", "broken.html", "self.html", "pipe.html"}
    assert str(root) not in str(result)


def test_an_unreadable_file_is_reported(folder, read):
    root = folder({"a.html": PAGE, "b.html": PAGE})
    (root / "a.html").chmod(0)
    if os.access(root / "a.html", os.R_OK):
        pytest.skip("this user can read any file")
    result = read(root)
    assert list(result.pages) == ["b.html"]
    assert "cannot be read" in result.notices["a.html"]


def test_uploads_are_left_open_and_can_be_read_again():
    files = [("a.html", io.BytesIO(PAGE.encode())), ("b.jsonl", io.BytesIO(b'{"html": "<p>b"}'))]
    first = list(read_uploads(files))
    assert [page.html for page in first] == [PAGE, "<p>b"]
    assert list(read_uploads(files)) == first


def test_importing_loads_no_heavy_library():
    code = "import sys, sixway.inputs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=APP_ROOT, text=True).split()
    assert "sixway.inputs" in loaded
    assert not {"fastwarc", "email", "tldextract", "w3lib", "lxml"} & set(loaded)
