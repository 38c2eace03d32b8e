import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import func, select

from sixway.errors import UserError
from sixway.inputs import Notice, from_text, read_uploads
from sixway.store import suites as catalog
from sixway.store.runs import list_runs
from sixway.store.schema import extractions, pages, reference_texts, units
from sixway.suites.importing import add_pages, built_in_suite, copy_suite, export_suite
from sixway.suites.labels import set_kind_rules, set_labels, set_selectors
from tests.sample_pages import PARAGRAPHS, article, numbered, run_suite, suite_of

PLAIN = from_text("a.html", article())
REFERENCE = "\n".join(PARAGRAPHS)


def labels(store, suite):
    return [entry.labels for entry in catalog.suite_entries(store, suite.id)]


def rows(store, table):
    with store.read() as db:
        return db.scalar(select(func.count()).select_from(table))


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (PLAIN, "......."),
        (from_text("a.html", article(marked=True)), "bbaaaab"),
        (replace(PLAIN, reference=REFERENCE), "bbbaaab"),
        (replace(PLAIN, reference=""), "bbbbbbb"),
        (
            replace(PLAIN, wanted=("price of diesel",), unwanted=("Quay Press", "Harbour")),
            ".b..a.b",
        ),
    ],
)
def test_labels_that_come_with_a_page(store, document, expected):
    assert labels(store, suite_of(store, [document])[0]) == [expected]


def test_a_reference_from_another_page_fits_poorly(store):
    wrong = replace(PLAIN, name="b.html", reference="Nothing that this page says at any point.")
    suite, _ = suite_of(store, [replace(PLAIN, reference=REFERENCE), wrong])
    assert [e.reference_fit for e in catalog.suite_entries(store, suite.id)] == [1, 0]


def test_duplicates_are_stored_once_and_reported(store):
    marked = from_text("marked.html", article(marked=True))
    suite, added = suite_of(store, [PLAIN, replace(PLAIN, name="copy.html"), marked])
    assert [(n.name, n.kind) for n in added.notices] == [
        ("copy.html", "duplicate"),
        ("marked.html", "duplicate"),
    ]
    assert labels(store, suite) == [".......", "bbaaaab"]
    assert (rows(store, pages), rows(store, units)) == (1, 7)


def test_a_refused_page_leaves_the_others(store):
    deep = from_text("deep.html", "<div>" * 20_000 + "x")
    _, added = suite_of(store, [deep, Notice("a.pdf", "It is a PDF."), PLAIN])
    assert [notice.name for notice in added.notices] == ["deep.html", "a.pdf"]
    assert len(added.entry_ids) == 1


def test_uploading_a_page_again_never_loses_labels(store):
    suite, added = suite_of(store, [PLAIN])
    set_labels(store, *added.entry_ids, {2: "a"})
    add_pages(store, suite.id, [replace(PLAIN, reference=REFERENCE)])
    add_pages(store, suite.id, [PLAIN])
    assert labels(store, suite) == ["bbaaaab"]


def test_clicks_beat_rules_which_beat_selectors_which_beat_files(store):
    suite, added = suite_of(store, [replace(PLAIN, reference=PARAGRAPHS[0])])
    assert labels(store, suite) == ["bbbabbb"]
    set_selectors(store, suite.id, {"article": "article"})
    assert labels(store, suite) == ["bbaaaab"]
    set_kind_rules(store, suite.id, {"title": "unscored"})
    assert labels(store, suite) == ["bb.aaab"]
    assert set_labels(store, *added.entry_ids, {2: "b"}) == "bbbaaab"
    assert set_labels(store, *added.entry_ids, {2: "-"}) == "bb.aaab"
    set_selectors(store, suite.id, {"article": ""})
    set_kind_rules(store, suite.id, {"title": ""})
    assert labels(store, suite) == ["bbbabbb"]


def test_a_rule_does_not_label_an_unlabelled_page_and_selectors_reach_later_pages(store):
    suite, _ = suite_of(store, [from_text("bare.html", "<h1>Alone</h1>")])
    set_kind_rules(store, suite.id, {"title": "boilerplate"})
    set_selectors(store, suite.id, {"article": "article", "boilerplate": "body"})
    add_pages(store, suite.id, [PLAIN])
    assert labels(store, suite) == [".", "bbbaaab"]


def test_people_labelling_at_once_lose_nothing(store):
    html = "".join(f"<p>Line {n}</p>" for n in range(60))
    suite, added = suite_of(store, [from_text("long.html", html)])
    with ThreadPoolExecutor(6) as people:
        list(people.map(lambda n: set_labels(store, *added.entry_ids, {n: "ab"[n % 2]}), range(60)))
    assert labels(store, suite) == ["ab" * 30]


def test_a_click_that_comes_late_or_twice_never_undoes_a_later_one(store):
    suite, added = suite_of(store, [PLAIN])
    early, undone = ({0: "a", 1: "a"}, 1000), ({0: "-"}, 2000)
    for changes, made in (early, undone, early):
        set_labels(store, *added.entry_ids, changes, made)
    set_labels(store, *added.entry_ids, {2: "b"})
    set_labels(store, *added.entry_ids, {2: "a", 3: "a"}, 3000)
    assert labels(store, suite) == [".aba..."]


def test_selectors_say_what_they_matched(store):
    suite, _ = suite_of(store, [PLAIN, from_text("bare.html", "<h1>Alone</h1>")])
    assert set_selectors(
        store, suite.id, {"article": "main", "boilerplate": "body"}
    ).sentences() == [
        "The article selector “main” matched 1 of 2 pages.",
        "The boilerplate selector “body” matched 2 of 2 pages.",
        "They give no labels to 1 page on which they find no article.",
    ]
    missed = set_selectors(store, suite.id, {"article": ".story"})
    assert not missed.all_found
    assert "matched none of the 2 pages" in missed.sentences()[0]
    assert missed.sentences()[-1] == "So the selectors label nothing."


def test_an_exported_suite_imports_back_whole(store):
    tagged = replace(
        PLAIN,
        name="=ü/../a.html",
        reference=REFERENCE,
        url="https://example.org/a",
        unwanted=("Home",),
    )
    suite, added = suite_of(store, [*numbered(2), *numbered(3, marked=False)[2:], tagged])
    ids = list(added.entry_ids)
    set_labels(store, ids[0], {0: "a", 3: "."})
    catalog.tag_pages(store, suite.id, ids[:2], "news")
    set_kind_rules(store, suite.id, {"title": "unscored"})
    set_selectors(store, suite.id, {"boilerplate": "footer"})
    export_suite(store, suite.id, file := io.BytesIO())
    imported, report = suite_of(store, read_uploads([("suite.zip", file)]))
    assert report.notices == []

    def whole(suite):
        ignored = ("id", "suite_id", "given_hash", "from_file")
        found = catalog.get_suite(store, suite.id)
        entries = catalog.suite_entries(store, suite.id)
        kept = [{k: v for k, v in vars(e).items() if k not in ignored} for e in entries]
        return found.selectors, found.kind_rules, kept

    assert whole(imported) == whole(suite) == whole(copy_suite(store, suite.id))


def test_deleting_for_good_leaves_nothing(store):
    suite, added = suite_of(store, [replace(PLAIN, reference=REFERENCE), *numbered(2)])
    first, second, _ = added.entry_ids
    run_suite(store, suite, "resiliparse")
    catalog.remove_pages(store, suite.id, [first])
    assert (len(list_runs(store)), rows(store, pages)) == (1, 3)
    catalog.remove_pages(store, suite.id, [second], for_good=True)
    assert (len(list_runs(store)), rows(store, pages)) == (0, 1)
    catalog.delete_suite(store, suite.id)
    assert [rows(store, t) for t in (pages, units, extractions, reference_texts)] == [0] * 4
    if store.is_sqlite:
        files = Path(store.url.database).parent.iterdir()
        assert not any(b"price of diesel" in file.read_bytes() for file in files)


def test_names_and_built_in_suites_are_guarded(store):
    first, second = (catalog.create_suite(store, "news") for _ in range(2))
    assert second.name == "news (2)"
    with pytest.raises(UserError, match="already"):
        catalog.rename_suite(store, second.id, first.name)
    study = built_in_suite(store, "study")
    with pytest.raises(UserError, match="built-in"):
        set_labels(store, catalog.entry_ids(store, study.id)[0], {0: "a"})
