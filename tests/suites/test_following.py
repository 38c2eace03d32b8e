"""A folder that is run again gives what a fresh store would, but for what people have set."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import null, update

from sixway.inputs import from_text, read_paths
from sixway.store import Store, schema
from sixway.store import suites as catalog
from sixway.suites.importing import add_pages, mirror, suite_for_paths
from sixway.suites.labels import set_kind_rules, set_labels, set_selectors
from sixway.suites.pages import documents
from tests.sample_pages import PARAGRAPHS, article, numbered

SUITE_FILE = "sixway-suite.json"
CLICKS = dict(enumerate("bbaaaab"))


class Folder:
    def __init__(self, store, path):
        self.store, self.path = store, path
        path.mkdir()
        self.id = suite_for_paths(store, [path]).id

    def run(self, files=()):
        """Write these files, delete those given as None, and read the folder."""
        for name, content in dict(files).items():
            if content is None:
                (self.path / name).unlink(missing_ok=True)
            else:
                text = content if isinstance(content, str) else json.dumps(content)
                (self.path / name).write_text(text)
        self.added = mirror(self.store, self.suite, read_paths([self.path]))
        return {entry.name: entry.labels for entry in self.entries}

    def click(self, name, clicks):
        set_labels(self.store, next(e.id for e in self.entries if e.name == name), clicks)

    @property
    def suite(self):
        return catalog.get_suite(self.store, self.id)

    @property
    def entries(self):
        return catalog.suite_entries(self.store, self.id)

    @property
    def told(self):
        return " ".join(notice.message for notice in self.added.notices)


@pytest.fixture
def folder(store, tmp_path):
    return Folder(store, tmp_path / "pages")


@pytest.fixture
def clicked(folder):
    folder.run({"a.html": article(), "other.html": "<p>Another page</p>"})
    folder.click("a.html", CLICKS)
    return folder


def test_a_changed_file_keeps_its_clicks_and_counts_once(clicked, store):
    catalog.tag_pages(store, clicked.id, [e.id for e in clicked.entries], "news")
    assert clicked.run({"a.html": article() + "\n"}) == {"a.html": "bbaaaab", "other.html": "."}
    assert "7 of 7" in clicked.told
    assert [entry.shape for entry in clicked.entries] == ["news", "news"]
    assert catalog.suite_entries(store, clicked.id, gone=True) == []


def test_clicks_without_their_text_are_counted_and_come_back_with_it(clicked):
    edited = article(["A new lead.", *PARAGRAPHS[1:], "A new end."])
    assert clicked.run({"a.html": edited})["a.html"] == "bba.aa.b"
    assert "6 of 7. 1 could not be" in clicked.told
    clicked.click("a.html", {0: "a", 1: "-"})
    assert clicked.run({"a.html": article() + "\n"})["a.html"] == "a.aaaab"


def test_repeated_texts_keep_their_clicks_in_order(folder):
    folder.run({"a.html": "<p>Share<p>Story<p>Share<p>Share"})
    folder.click("a.html", dict(enumerate("ba.a")))
    assert folder.run({"a.html": "<p>New<p>Share<p>Story<p>Share<p>Share"}) == {"a.html": ".ba.a"}


@pytest.mark.parametrize(
    "slip",
    [
        {"a.html": None},
        {"a.html": None, "other.html": None},
        {"a.html": ""},
        {"a.html": "%PDF-1.4"},
    ],
    ids=["deleted", "all deleted", "emptied", "unreadable"],
)
@pytest.mark.parametrize(
    ("name", "ending"), [("a.html", ""), ("b.html", ""), ("a.html", "\n"), ("b.html", "\n")]
)
def test_a_page_without_its_file_counts_nowhere_until_it_is_back(clicked, slip, name, ending):
    store, left = clicked.store, list(clicked.run(slip))
    assert "a.html" not in left
    assert "7 clicks will come back" in clicked.told
    assert len(catalog.entry_ids(store, clicked.id)) == len(left)
    assert catalog.page_counts(store).get(clicked.id, 0) == len(left)
    assert [document.name for document in documents(store, clicked.id)] == left
    set_selectors(store, clicked.id, {"boilerplate": "footer"})
    assert clicked.run({"a.html": None, name: article() + ending})[name] == "bbaaaab"
    assert clicked.entries[-1 if ending else 0].selected == "......b"
    assert catalog.suite_entries(store, clicked.id, gone=True) == []


def test_a_file_overwritten_by_another_page_has_its_clicks_back_later(clicked):
    assert clicked.run({"a.html": "<h1>403 Forbidden</h1>"})["a.html"] == "."
    assert clicked.run({"a.html": article()})["a.html"] == "bbaaaab"


def test_records_keep_their_clicks_when_lines_move(folder):
    first, second = ({"id": n, "html": page.html} for n, page in enumerate(numbered(2, False)))
    folder.run({"c.jsonl": json.dumps(second)})
    folder.click("c.jsonl:1 1", {0: "a"})
    second["html"] = article(["Rewritten."])
    lines = "\n".join(map(json.dumps, [first, second]))
    assert folder.run({"c.jsonl": lines}) == {"c.jsonl:1 0": ".......", "c.jsonl:2 1": "a...."}


def test_what_people_set_outlasts_the_files(folder, store):
    in_file = {"selectors": {"article": "main"}, "kind_rules": {"title": "unscored"}}
    tags = {"shape": "theirs", "units": [{"text": "Home", "clicked": "article"}]}
    folder.run({"a.html": article(), "a.labels.json": tags, SUITE_FILE: in_file})
    set_selectors(store, folder.id, {"article": "article", "boilerplate": "body"})
    set_kind_rules(store, folder.id, {"nav": "unscored"})
    catalog.tag_pages(store, folder.id, [folder.entries[0].id], "mine")
    folder.click("a.html", {0: "b"})
    assert folder.run({"a.labels.json": {**tags, "without": ["Press"]}}) == {"a.html": "b..aaab"}
    assert "“main” is not used" in folder.told
    assert folder.run({"a.labels.json": None, SUITE_FILE: None}) == {"a.html": "b.aaaab"}
    assert (folder.entries[0].shape, folder.told) == ("mine", "")
    folder.run({SUITE_FILE: {"selectors": {"article": "p"}}})
    assert folder.suite.selectors == {"article": "p", "boilerplate": "body"}


def test_an_older_store_keeps_what_may_be_a_persons_and_loses_its_second_copies(clicked, store):
    clicked.run({SUITE_FILE: {"selectors": {"article": "main"}}})
    set_kind_rules(store, clicked.id, {"caption": "unscored"})
    (clicked.path / "a.html").write_text(article() + "\n")
    add_pages(store, clicked.id, [from_text("b.html", article() + "\n")])
    with store.write() as db:
        db.execute(update(schema.suites).values(file_settings=null()))
        db.execute(update(schema.entries).values(from_file={}))
        db.execute(
            update(schema.entries).where(schema.entries.c.name == "b.html").values(name="a.html")
        )
    assert clicked.run() == {"other.html": ".", "a.html": "bbaaaab"}
    assert len(clicked.entries) == 2
    assert "--kind 'caption='" in clicked.told
    clicked.run({SUITE_FILE: None})
    assert (clicked.suite.selectors, clicked.suite.kind_rules) == ({}, {"caption": "unscored"})
    assert clicked.told == ""


def some(**options):
    return st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in options.items()})


PAGES = [article(), article() + "\n", article(marked=True), article(PARAGRAPHS[:2]), "<p>Home", ""]
UNITS = [[{"text": "Home", "label": "article"}], [{"text": "Home", "clicked": "boilerplate"}]]
LABELS = some(
    url=["https://a.example/", "https://b.example/"],
    page_type=["forum", "news"],
    shape=["wide", "deep"],
    note=["Look"],
    reference=PARAGRAPHS[:2],
    units=UNITS,
)
SETTINGS = st.fixed_dictionaries(
    {
        "selectors": some(article=["main", "p", "!"], boilerplate=["body"]),
        "kind_rules": some(title=["unscored", "boilerplate"], nav=["article"]),
    }
)
FILES = {SUITE_FILE: SETTINGS | st.just("{")}
FILES |= {f"{stem}.html": st.sampled_from(PAGES) for stem in "ab"}
FILES |= {f"{stem}.labels.json": LABELS for stem in "ab"}
EDITS = st.fixed_dictionaries({}, optional={name: s | st.none() for name, s in FILES.items()})


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    return Store(str(tmp_path_factory.mktemp("following") / "results.db"))


@settings(max_examples=80)
@given(edits=st.lists(EDITS, min_size=2, max_size=5))
def test_after_any_edits_a_folder_is_as_if_it_were_new(shared_store, edits):
    def state(folder):
        found = {e.id: {**vars(e), "id": 0, "suite_id": 0} for e in folder.entries}
        assert found.keys() == folder.added.entry_ids.keys()
        in_order = [found[entry_id] for entry_id in folder.added.entry_ids]
        return folder.suite.selectors, folder.suite.kind_rules, in_order

    with tempfile.TemporaryDirectory() as root:
        old, files = Folder(shared_store, Path(root, "old")), {}
        for step, edit in enumerate([{"a.html": PAGES[0]}, *edits]):
            old.run(edit)
            files |= edit
            new = Folder(shared_store, Path(root, str(step)))
            new.run(files)
            assert state(old) == state(new)
