import gzip
import io
import json
import random

import pytest

from sixway.inputs import Document, limits, read_uploads

RECORDS = [{"html": "<p>Le café coûte déjà 3 €.</p>"}, {"html": "<p>One\u2028two</p>"}]
LINE = '{"html": "<p>a</p>"}\n'


def test_every_key(upload):
    record = {"id": 7, "url": "https://a.example/", "html": "<p data-unit=article>a\ud800"}
    record |= {"reference": "a", "with": "a", "without": ["b"], "page_type": "forum"}
    assert upload({"c.jsonl": json.dumps(record)}).page == Document(
        "c.jsonl:1 7",
        "<p>a\ufffd",
        "<p data-unit=article>a\ufffd",
        reference="a",
        wanted=("a",),
        unwanted=("b",),
        url="https://a.example/",
        page_type="forum",
    )


@pytest.mark.parametrize("key", ["articleBody", "main_content", "Reference Text", "gold"])
def test_the_usual_names_for_a_reference(upload, key):
    assert upload({"c.jsonl": json.dumps({"HTML": "<p>a", key: ""})}).page.reference == ""


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings_blank_lines_and_gzip(upload, codec, pack):
    html = '<meta charset="koi8-r">' + RECORDS[0]["html"]
    text = (json.dumps({"html": html}, ensure_ascii=False) + "\r\n\r\n") * 2
    result = upload({"c.jsonl.gz": pack(text.encode(codec))})
    assert result[:2] == [Document("c.jsonl.gz:1", html), Document("c.jsonl.gz:3", html)]
    assert [notice.kind for notice in result[2:]] == ["warning"] * (codec == "cp1252")


@pytest.mark.parametrize("name", ["c.json", "c.ndjson"])
@pytest.mark.parametrize(
    "text",
    [
        "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
    ],
    ids=["lines", "indented", "array", "indented array"],
)
def test_other_layouts_of_the_same_records(upload, name, text):
    assert [page.html for page in upload({name: text})] == [record["html"] for record in RECORDS]


def test_a_bad_line_is_named_and_the_rest_go_on(upload, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 100)
    bad = {'{"html": "<p>': "not valid JSON", "3": "object", '{"page": "<p>"}': "page"}
    bad |= {'{"html": ""}': "empty", '{"html": "<p>", "gold": 3}': '"gold"', "x" * 300: "limit"}
    result = upload({"c.jsonl": LINE + "\n".join(bad) + "\n" + LINE})
    assert list(result.pages) == ["c.jsonl:1", "c.jsonl:8"]
    for number, cause in enumerate(bad.values(), 2):
        assert cause in result.notices[f"c.jsonl:{number}"]


def test_a_flood_of_bad_lines_is_counted_and_then_stopped(upload):
    *some, count, stop = upload({"c.jsonl": "{}\n" * 20_000})
    assert len(some) == limits.NOTICES_PER_FILE
    assert "9,900 more" in count.message
    assert "stopped" in stop.message


def test_a_truncated_gzip_gives_what_it_holds(upload):
    *pages, notice = upload({"c.jsonl.gz": gzip.compress(LINE.encode() * 50)[:-6]})
    assert [page.html for page in pages] == ["<p>a</p>"] * 50
    assert "cut short" in notice.message


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_lines_are_streamed(pack):
    noise = random.Random(0)
    lines = (json.dumps({"html": "<p>" + noise.randbytes(5000).hex()}) for _ in range(200))
    file = io.BytesIO(pack("\n".join(lines).encode()))
    assert next(read_uploads([("c.jsonl", file)])).name == "c.jsonl:1"
    assert file.tell() < len(file.getvalue()) / 4


def test_what_scrapy_writes(read, cases):
    result = read(cases / "scrapy.jl")
    words = [page.html.partition("<p>")[2].split()[0] for page in result.pages.values()]
    assert words == ["s", "loader", "body", "z", "t"]
    assert {(p.url, p.reference) for p in result.pages.values()} == {("http://e.test/", None)}
    assert list(result.notices) == ["scrapy.jl"]


@pytest.mark.parametrize("record", [{"body": "\n<p>a"}, {"browserHtml": ["<p>a"], "url": []}])
def test_such_records_are_known_in_a_json_file(upload, record):
    assert upload({"items.json": json.dumps([record])}).page.html.strip() == "<p>a"


def test_text_is_passed_over_with_one_notice(upload):
    *pages, notice = upload({"c.jsonl": '{"html": "<p>a", "text": "a"}\n' * 200})
    assert {page.reference for page in pages} == {None}
    assert (notice.name, notice.kind) == ("c.jsonl", "warning")
    assert "--reference-key text" in notice.message
    assert upload({"c.jsonl": '{"html": "<p>a", "text": "a", "gold": "b"}'}).page.reference == "b"


@pytest.mark.parametrize(
    ("key", "reference"), [("text", "a"), ("Clean text", "b\nc"), ("reference", "d")]
)
def test_the_key_that_is_asked_for_is_the_reference(zipped, key, reference):
    line = json.dumps({"html": "<p>a", "text": "a", "clean_text": ["b", "c"], "reference": "d"})
    (page,) = read_uploads([("a.zip", io.BytesIO(zipped({"c.jsonl": line})))], key)
    assert page.reference == reference


def test_a_key_that_no_record_has_is_told():
    file = io.BytesIO(b'{"html": "<p>a", "text": "a", "reference": "a"}')
    page, notice = read_uploads([("c.jsonl", file)], "txet")
    assert page.reference is None
    assert '"txet"' in notice.message
    assert "html, text, reference" in notice.message


def test_what_pandas_writes_for_gaps(upload):
    page = upload({"c.jsonl": '{"id": 12.0, "html": "<p>a", "url": NaN, "reference": NaN}'}).page
    assert page == Document("c.jsonl:1 12", "<p>a")
