import gzip
import io
import json
from collections import Counter

import pytest

from sixway.errors import UserError
from sixway.inputs import Document, read_paths, read_predictions

HTML = '<meta charset="iso-8859-1"><p>Café</p>'
STORED = gzip.compress(HTML.encode())
URL = "https://a.example/x"


@pytest.fixture(params=["", "wrapped/twice/"])
def root(request):
    return request.param


def test_zyte(bring, root):
    files = {"ground-truth.json": json.dumps({"ab": {"articleBody": "Café", "url": URL}})}
    files |= {"html/ab.html.gz": STORED, "output/tool.json": "{}", "LICENSE": "MIT"}
    page = bring({root + name: content for name, content in files.items()}).page
    labels = {"reference": "Café", "url": URL, "page_type": "article", "corpus": "zyte"}
    assert page == Document(f"{root}html/ab.html.gz", HTML, **labels)


def test_wcxb(bring, root):
    files = {f"{root}metadata.json": "{}"}
    for split, content, typed in (
        ("dev", "Café", {"primary": "forum"}),
        ("test", None, "category"),
    ):
        truth = {"main_content": content, "with": ["a"], "without": ["b"]}
        labels = {"url": URL, "ground_truth": truth, "_internal": {"page_type": typed}}
        files[f"{root}{split}/html/1.html.gz"] = STORED
        files[f"{root}{split}/ground-truth/1.json"] = json.dumps(labels)
    same = {"html": HTML, "wanted": ("a",), "unwanted": ("b",), "url": URL, "corpus": "wcxb"}
    assert bring(files) == [
        Document(f"{root}dev/html/1.html.gz", reference="Café", page_type="forum", **same),
        Document(f"{root}test/html/1.html.gz", reference="", page_type="collection", **same),
    ]


def test_snippets(bring, root):
    labels = {
        URL + name: {"file": name, "with": ["a"], "without": ["b"]} for name in ("a.html", "b")
    }
    files = {f"{root}{path}": HTML.encode("cp1252") for path in ("cache/a.html", "eval/b")}
    same = {"html": HTML, "wanted": ("a",), "unwanted": ("b",), "corpus": "snippets"}
    assert bring(files | {f"{root}evaldata.json": json.dumps(labels)}) == [
        Document(f"{root}cache/a.html", url=URL + "a.html", **same),
        Document(f"{root}eval/b", url=URL + "b", **same),
    ]


def test_pages_and_labels_that_lack_each_other_are_reported(upload):
    truth = json.dumps({"gone": {"articleBody": "x"}})
    missing, unlabelled, page = upload({"ground-truth.json": truth, "html/new.html": STORED})
    assert "gone" in missing.message
    assert "new" in unlabelled.message
    assert page == Document("html/new.html", HTML)


def test_broken_ground_truth_is_reported(upload):
    notice, page = upload({"ground-truth.json": "{", "html/a.html": STORED})
    assert notice.name == "ground-truth.json"
    assert page.reference is None


@pytest.mark.corpus
@pytest.mark.parametrize(
    ("name", "pages", "types", "empty"),
    [("zyte", 181, 1, 0), ("wcxb.zip", 1358, 7, 21), ("snippets.zip", 182, 1, 0)],
)
def test_the_public_corpora_read_whole(corpora, name, pages, types, empty):
    seen = Counter()
    for page in read_paths([corpora / name]):
        assert page.corpus == name.removesuffix(".zip")
        assert page.url is None or page.url.startswith("http")
        seen[page.page_type, page.reference == ""] += 1
    assert seen.total() == pages
    assert len({page_type for page_type, _ in seen}) == types
    assert sum(count for (_, is_empty), count in seen.items() if is_empty) == empty


@pytest.mark.corpus
def test_the_published_outputs_cover_every_zyte_page(corpora, read):
    pages = read(corpora / "zyte")
    paths = sorted((corpora / "zyte/output").glob("*.json"))
    assert paths
    for path in paths:
        with path.open("rb") as file:
            predictions = read_predictions(path.name, file)
        assert None not in predictions.keys_for((p.name, p.url, p.hash) for p in pages)


def predicted(value):
    return read_predictions("out/tool-1.2.json", io.BytesIO(json.dumps(value).encode()))


@pytest.mark.parametrize(
    ("value", "version"),
    [
        ({"a": "x\0", "output": None}, None),
        ({"a": {"articleBody": "x"}, "output": {"articleBody": None}}, None),
        ({"version": "2.0", "output": {"a": {"articleBody": "x"}, "output": {}}}, "2.0"),
    ],
)
def test_each_form_of_predictions(value, version):
    found = predicted(value)
    assert (found.name, found.version) == ("tool-1.2", version)
    assert found.texts == {"a": "x", "output": ""}


def test_a_prediction_is_found_by_name_stem_id_or_url():
    found = predicted({"x/a.html": "name", "a": "stem", URL: "url", "7": "", "c": "no"})
    wanted = {
        ("x/a.html", None): "x/a.html",
        ("html/a.html.gz", "https://b.example/"): "a",
        ("b.html", URL): URL,
        ("c.jsonl:3 7", None): "7",
        ("c.jsonl:7", None): None,
        ("c.warc:1 https://b.example/a.html", None): None,
    }
    assert found.keys_for((*page, page) for page in wanted) == list(wanted.values())


@pytest.mark.parametrize("key", ["index", "index.html", URL])
def test_an_id_that_fits_two_pages_is_named(key):
    with pytest.raises(UserError, match=r"ambiguous.* a/index.html and b/index.html"):
        predicted({key: "x"}).keys_for([("a/index.html", URL, 1), ("b/index.html", URL, 2)])


def test_an_id_goes_only_to_the_page_that_it_names_most_exactly():
    pages = [("b/index.html", None, 1), ("index.html", None, 2), ("c/index.html", None, 2)]
    assert predicted({"index.html": "x"}).keys_for(pages) == [None, "index.html", "index.html"]


@pytest.mark.parametrize("value", [[], {}, {"a": 1}, {"a": {"body": "x"}}, {"a": {"text": []}}])
def test_other_json_is_a_user_error(value):
    with pytest.raises(UserError, match=r"tool-1\.2\.json"):
        predicted(value)
