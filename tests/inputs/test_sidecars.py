import gzip
import io
import json
import re
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixway.inputs import DeclaredUnit, Document, SuiteSettings, clean, from_text, write_suite
from sixway.inputs.decoding import composed

PAGE = "<p>Café</p>"
CLICKS = st.sampled_from([None, "boilerplate", "unscored"])
SUITE = SuiteSettings("News", {"article": "main"}, {"title": "unscored"})
SUITE_FILE = json.dumps({"format": 1} | vars(SUITE))


def test_every_key_of_a_labels_file(bring):
    html = '<meta charset="koi8-r">' + PAGE
    same = {"name": "N", "url": "https://a.example/", "page_type": "forum", "family": "F"}
    same |= {"shape": "S", "note": "Why", "corpus": "wcxb", "reference": ""}
    unit = {
        "text": "Café",
        "label": "article",
        "kind": "paragraph",
        "clicked": "unscored",
        "more": 1,
    }
    labels = same | {"format": 1, "charset": "latin1", "with": ["a"], "without": ["b"]}
    labels["units"] = [unit, {"text": "x", "label": None}]
    page = bring({"a.html": html.encode("cp1252"), "a.labels.json": json.dumps(labels)}).page
    declared = (DeclaredUnit("Café", "article", "paragraph", "unscored"), DeclaredUnit("x", None))
    assert page == Document(html=html, declared=declared, wanted=("a",), unwanted=("b",), **same)


@pytest.mark.parametrize("sidecar", ["a.b.txt", "a.b.TXT"])
@pytest.mark.parametrize("name", ["a.b.html", "a.b.HTML.gz"])
def test_a_page_named_directly_finds_its_reference(folder, read, name, sidecar):
    root = folder({name: gzip.compress(PAGE.encode()), sidecar: "Café", "other.html": PAGE})
    page = read(root / name).page
    assert (page.name, page.reference) == (name, "Café")


def test_an_empty_reference_wants_nothing_and_says_so(upload):
    result = upload({"a.html": PAGE, "a.txt": ""})
    assert result.pages["a.html"].reference == ""
    assert "empty" in result.notices["a.txt"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ('{\n"url": }', "line 2"),
        ("[]", "object"),
        ("[" * 100_000, "nested"),
        ('{"format": 2}', "format"),
        ('{"charset": "klingon"}', "klingon"),
        ('{"with": [1]}', '"with"'),
        ('{"units": [{"text": "a", "label": "articel"}]}', "Unit 1"),
        ('{"units": [{"text": "a"}, {"label": "article"}]}', 'Unit 2: "text"'),
        ('{"units": [{"text": "a", "label": "\\ud800"}]}', '"label" must be article or'),
        ('{"url": 0}', '"url" must be text.'),
        ('{"corpus": "news"}', '"corpus" must be zyte, wcxb or snippets, not "news".'),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_labels_file_is_named_and_its_page_still_runs(upload, labels, cause):
    result = upload({"a.html": PAGE, "a.labels.json": labels})
    assert result.pages == {"a.html": Document("a.html", PAGE)}
    assert cause in result.notices["a.labels.json"]


@pytest.mark.parametrize("root", ["", "repo-main/"])
def test_suite_settings_come_first(bring, root):
    result = bring({f"{root}a.html": PAGE, f"{root}sixway-suite.json": SUITE_FILE})
    assert result == [SUITE, Document(f"{root}a.html", PAGE)]


def test_one_suites_settings_never_apply_to_other_pages(bring):
    result = bring({"x/a.html": PAGE, "x/sixway-suite.json": SUITE_FILE, "y/b.html": PAGE})
    assert SUITE not in result
    assert len(result.pages) == 2
    assert "not applied" in result.notices["x/sixway-suite.json"]


def test_a_bad_suite_file_is_reported(upload):
    result = upload({"a.html": PAGE, "sixway-suite.json": '{"kind_rules": {"title": "maybe"}}'})
    assert "maybe" in result.notices["sixway-suite.json"]
    assert list(result.pages) == ["a.html"]


def exported(documents):
    buffer = io.BytesIO()
    write_suite(buffer, SUITE, iter(documents))
    return buffer.getvalue()


TEXT = st.text(max_size=12).map(clean).map(composed)
SOME_TEXT = TEXT.filter(str.strip)
HOSTILE = ["../../x", "CON", "a.html", "A.HTML", "._a", "a_files/b", "LICENSE", "=1+1", "字" * 300]
DOCUMENTS = st.builds(
    lambda name, html, **labels: replace(from_text(name, "<p>" + "".join(html)), **labels),
    name=SOME_TEXT | st.sampled_from(HOSTILE),
    html=st.lists(TEXT | st.sampled_from(['<meta charset="koi8-r">', "<p data-unit=article>"])),
    declared=st.lists(
        st.builds(DeclaredUnit, TEXT, st.sampled_from(["article", None]), TEXT, CLICKS),
        max_size=2,
    ).map(tuple),
    reference=st.none() | TEXT,
    wanted=st.lists(SOME_TEXT, max_size=2).map(tuple),
    unwanted=st.lists(SOME_TEXT, max_size=2).map(tuple),
    url=st.sampled_from([None, "https://a.example/é"]),
    corpus=st.sampled_from([None, "zyte"]),
    **dict.fromkeys(["page_type", "family", "shape", "note"], st.none() | TEXT),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(DOCUMENTS, min_size=1, max_size=4))
def test_an_export_reads_back_whole(upload, documents):
    archive = exported(documents)
    assert upload({"suite.zip": archive}) == [SUITE, *documents]
    assert exported(documents) == archive


def test_hostile_names_become_safe_distinct_files_that_unpack_to_the_same_suite(tmp_path, read):
    documents = [Document(name, PAGE, reference="Café") for name in HOSTILE * 3]
    with zipfile.ZipFile(io.BytesIO(exported(documents))) as archive:
        paths = archive.namelist()
        archive.extractall(tmp_path)
    assert len(set(paths)) == len(paths)
    assert all(re.fullmatch(r"(pages/)?[a-z0-9_-]{1,100}\.[a-z.]+", path) for path in paths)
    assert "pages/con.html" not in paths
    assert read(tmp_path) == [SUITE, *documents]


@pytest.mark.parametrize("version", [1, 1.0, "1", None])
def test_the_format_may_be_written_loosely(upload, version):
    labels = json.dumps({"format": version, "note": "a"})
    assert upload({"a.html": PAGE, "a.labels.json": labels}).page.note == "a"


def test_an_empty_labels_file_is_named_as_such(upload):
    assert "is empty" in upload({"a.html": PAGE, "a.labels.json": "\n"}).notices["a.labels.json"]


@pytest.mark.parametrize("empty", [None, "", False, [], {}])
def test_any_empty_value_stands_for_an_empty_list_or_object(upload, empty):
    labels = json.dumps(dict.fromkeys(["with", "units"], empty))
    suite = json.dumps({"name": "N"} | dict.fromkeys(["selectors", "kind_rules", "pages"], empty))
    result = upload({"a.html": PAGE, "a.labels.json": labels, "sixway-suite.json": suite})
    assert result == [SuiteSettings("N"), Document("a.html", PAGE)]


@pytest.mark.parametrize("key", ["selectors", "kind_rules"])
def test_a_misspelt_key_of_a_suites_rules_is_named(upload, key):
    result = upload({"a.html": PAGE, "sixway-suite.json": json.dumps({key: {"titel": "article"}})})
    assert re.match(f'"{key}" must be .*, not "titel"', result.notices["sixway-suite.json"])
