from pathlib import Path

import pytest

# Saved by Chromium from one page, served in two encodings, with a style sheet and a frame.
SAVED = Path(__file__).parent / "saved"
TEXT = "Un été très chaud – le café coûte déjà 3 €, et cette ligne est assez longue pour être"


@pytest.mark.parametrize("name", ["utf-8.mhtml", "windows-1252.mhtml"])
def test_a_page_saved_by_chromium(read, name):
    page = read(SAVED / name).page
    assert (page.name, page.url) == (name, "https://news.example/cafe?id=1")
    assert f"<article><p>{TEXT}" in page.html
    assert '<article data-unit="article">' in page.marked_html
    assert "Publicite" not in page.html


def test_it_takes_a_sidecar(upload):
    files = {"a.MHT": (SAVED / "utf-8.mhtml").read_bytes(), "a.txt": TEXT}
    assert upload(files).page.reference == TEXT


def test_a_file_cut_short_has_a_warning(upload):
    saved = (SAVED / "utf-8.mhtml").read_bytes()
    page, notice = upload({"a.mhtml": saved[: saved.index(b"<iframe")]})
    assert TEXT in page.html
    assert "cut short" in notice.message


def test_the_charset_of_a_part_counts(upload):
    saved = b'Content-Type: text/html; charset="koi8-r"\r\n\r\n' + "<p>Да</p>".encode("koi8-r")
    assert upload({"a.mht": saved}).page.html == "<p>Да</p>"


@pytest.mark.parametrize("ending", [b"\n", b"\r", b" \r\n"])
def test_other_line_ends_make_no_difference(upload, ending):
    saved = (SAVED / "utf-8.mhtml").read_bytes()
    changed = b"".join(
        line + (ending if line else ending.strip(b" ")) for line in saved.splitlines()
    )
    assert upload({"a.mhtml": changed}).page == upload({"a.mhtml": saved}).page
