import io
import json

import pytest

from sixway.inputs import from_text, read_predictions

FRENCH = "Un été très chaud – le café coûte déjà 3 €, dit “Zoë” à l’hôtel."
JAPANESE = "今日は東京で新しい図書館が開館しました。多くの人が訪れています。"
CZECH = "Městská knihovna se po opravě střechy znovu otevře čtenářům až v září."
RUSSIAN = "Городская библиотека снова откроется для читателей только в сентябре."
PAGE = "<p>a</p>"


@pytest.mark.parametrize(
    ("text", "codec", "meta"),
    [
        (FRENCH, "cp1252", "windows-1252"),
        (FRENCH, "cp1252", "iso-8859-1"),
        (FRENCH, "cp1252", None),
        (FRENCH, "utf-8-sig", "windows-1252"),
        (FRENCH, "utf-16", "utf-8"),
        (JAPANESE, "shift_jis", "Shift_JIS"),
        (JAPANESE, "shift_jis", None),
        (JAPANESE, "utf-16", None),
        (JAPANESE, "iso2022_jp", "iso-2022-jp"),
        (JAPANESE + "①", "cp932", "Shift_JIS"),
        ("𠮷野家的新闻", "gb18030", "gb2312"),
        (CZECH, "iso8859-2", "iso-8859-2"),
        (CZECH, "cp1250", "windows-1250"),
        ("Été à 5 €", "iso8859-15", "iso-8859-15"),
        (FRENCH, "utf-8", "iso-8859-1"),
        (CZECH, "utf-8", "windows-1250"),
        (JAPANESE, "utf-8", "Shift_JIS"),
        (JAPANESE, "utf-8", "iso-2022-jp"),
    ],
)
def test_a_page_reads_as_its_utf8_twin(upload, text, codec, meta):
    html = (f'<meta charset="{meta}">' if meta else "") + f"\n<p>{text}</p>\n"
    saved = html.replace("\n", "\r\n").encode(codec)
    assert upload({"a.html": saved}).page == from_text("a.html", html)


def test_a_page_that_a_script_saved_under_its_old_meta(read, cases):
    assert "über die alte Brücke" in read(cases / "stale-charset.html").page.html


@pytest.mark.parametrize(
    ("text", "codec", "stray"),
    [(CZECH, "utf-8", b"\xe9"), (JAPANESE, "shift_jis", b"\x82"), (FRENCH, "cp1252", b"\x81")],
)
def test_a_stray_byte_costs_only_itself(upload, text, codec, stray):
    html = f'<meta charset="{codec}"><p>{text}</p>'
    assert upload({"a.html": html.encode(codec) + stray}).page.html[:-1] == html


def test_a_meta_far_down_the_head_counts(upload):
    html = f'<script>{"x = 1;" * 2000}</script><meta charset="iso-8859-15"><p>5 €</p>'
    assert upload({"a.html": html.encode("iso8859-15")}).page.html == html


@pytest.mark.parametrize(("bom", "expected"), [(b"", "<p>Ã©</p>"), (b"\xef\xbb\xbf", "<p>é</p>")])
def test_a_container_beats_valid_utf8_and_a_byte_order_mark_beats_both(upload, bom, expected):
    saved = b"Content-Type: text/html; charset=iso-8859-1\r\n\r\n" + bom + "<p>é</p>".encode()
    assert upload({"a.mht": saved}).page.html == expected


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [FRENCH, "It’s £5", f'Write <meta charset="koi8-r">.\n{FRENCH}'])
def test_a_reference_reads_as_windows_saves_it(upload, codec, text):
    result = upload({"a.html": PAGE, "a.txt": text.replace("\n", "\r\n").encode(codec)})
    assert result.pages["a.html"].reference == text
    assert list(result.notices) == ["a.txt"] * (codec == "cp1252")


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        (CZECH, "cp1250"),
        (CZECH, "iso8859-2"),
        (FRENCH, "mac-roman"),
        (RUSSIAN, "koi8-r"),
        (RUSSIAN, "utf-16-le"),
        (JAPANESE, "utf-16-be"),
        (JAPANESE, "euc_jp"),
        (JAPANESE * 20, "iso2022_jp"),
        (FRENCH, "utf-32"),
    ],
    ids=lambda value: value[:10],
)
def test_no_text_file_is_misread_in_silence(upload, text, codec):
    def saved(value):
        return json.dumps(value, ensure_ascii=False).encode(codec)

    files = {"a.html": PAGE, "a.txt": text.encode(codec), "a.labels.json": saved({"with": text})}
    files |= {"sixway-suite.json": saved({"name": text}), "b.jsonl": saved({"html": "<p>" + text})}
    told = {name.partition(":")[0] for name in upload(files).notices}
    assert told == files.keys() - {"a.html"}


def test_a_guess_is_named_with_a_word_to_check(upload):
    result = upload({"a.html": PAGE, "a.txt": FRENCH.encode("cp1252")})
    assert 'as Windows-1252, which gives "été"' in result.notices["a.txt"]


def test_bad_bytes_after_a_byte_order_mark_are_told(upload):
    result = upload({"a.html": PAGE, "a.txt": b"\xef\xbb\xbfcaf\xe9"})
    assert "are lost" in result.notices["a.txt"]
    assert upload({"a.html": PAGE, "a.txt": "caf\ufffd"}).page.reference == "caf\ufffd"


@pytest.mark.parametrize(("codec", "warnings"), [("utf-8", 0), ("utf-16", 0), ("cp1252", 1)])
def test_predictions_carry_their_doubt(codec, warnings):
    saved = json.dumps({"a": FRENCH}, ensure_ascii=False).encode(codec)
    predictions = read_predictions("tool.json", io.BytesIO(saved))
    assert (predictions.texts, len(predictions.warnings)) == ({"a": FRENCH}, warnings)
