"""An upload adds to a suite, and takes nothing from it."""

import io
from dataclasses import replace

import pytest

from sixway.inputs import from_text, read_uploads
from sixway.progress import Stopped
from sixway.store import suites as catalog
from sixway.suites.importing import add_pages, export_suite, mirror
from sixway.suites.labels import set_fields, set_kind_rules, set_labels, set_selectors
from sixway.suites.pages import documents
from sixway.vocabulary import NOT_CLICKED
from tests.sample_pages import PARAGRAPHS, article, numbered, suite_of

EDITED = article([*PARAGRAPHS[:2], "The museum has said no."])
SMALL_PRINT = [f"{text} This is printed on every page of the site." for text in PARAGRAPHS]


def labels(store, suite):
    return [(entry.name, entry.labels) for entry in catalog.suite_entries(store, suite.id)]


def told(added):
    return " ".join(notice.message for notice in added.notices)


def exported(store, suite):
    export_suite(store, suite.id, file := io.BytesIO())
    return f"{suite.name}.zip", file


@pytest.mark.parametrize("name", ["news/a.html", "a.html"])
def test_a_changed_file_takes_the_place_of_the_old_with_its_clicks(store, name):
    suite, added = suite_of(store, [from_text("news/a.html", article())])
    set_labels(store, *added.entry_ids, dict(enumerate("bbaaaab")))
    added = add_pages(store, suite.id, [from_text(name, EDITED)])
    assert labels(store, suite) == [(name, "bbaaa.b")]
    assert "6 of 7. 1 could not be" in told(added)


def test_a_changed_file_alone_keeps_the_reference_and_tags_of_the_old(store):
    page = replace(from_text("a.html", article()), reference=PARAGRAPHS[0], page_type="news")
    suite, _ = suite_of(store, [page])
    add_pages(store, suite.id, [from_text("a.html", EDITED)])
    [entry] = catalog.suite_entries(store, suite.id)
    assert (entry.labels, entry.page_type, entry.reference_fit) == ("bbbabbb", "news", 1)


def test_a_cancelled_upload_leaves_no_second_copy(store):
    def cancel(added):
        raise Stopped

    suite, _ = suite_of(store, [from_text("a.html", article())])
    with pytest.raises(Stopped):
        add_pages(store, suite.id, [from_text("a.html", EDITED)], cancel)
    assert [e.page_hash for e in catalog.suite_entries(store, suite.id)] == [
        from_text("a.html", EDITED).hash
    ]


def site_page(title, head=""):
    body = "".join(f"<p>{text}</p>" for text in [f"Item {len(title + head)}.", *SMALL_PRINT])
    return f"<head>{head}</head><h1>{title}</h1>{body}"


@pytest.mark.parametrize(
    "pair",
    [
        [page.html for page in numbered(2, marked=False)],
        [site_page("Cranes"), site_page("Boats")],
        [site_page("", f"<title>{title}</title>") for title in ("Cranes", "Boats")],
        [site_page("", f'<link rel="canonical" href="/{path}">') for path in "ab"],
        ["<p>One</p>", "<p>Two</p>"],
    ],
    ids=["text", "headline", "title", "address", "tiny"],
)
def test_pages_that_only_share_a_name_both_stay(store, pair):
    suite, added = suite_of(store, [from_text("index.html", pair[0])])
    set_labels(store, *added.entry_ids, {0: "a"})
    add_pages(store, suite.id, [from_text("index.html", pair[1])])
    assert ["a" in found for _, found in labels(store, suite)] == [True, False]


def test_a_changed_file_replaces_itself_and_not_its_twin(store):
    twins = [from_text(f"{n}/index.html", article() + "\n" * n) for n in (1, 2)]
    suite, _ = suite_of(store, twins)
    add_pages(store, suite.id, [from_text("2/index.html", EDITED)])
    assert [name for name, _ in labels(store, suite)] == ["1/index.html", "2/index.html"]


def test_an_upload_stays_in_a_suite_that_follows_files(store):
    suite, (in_folder, uploaded) = catalog.create_suite(store, "folder", "paths:x"), numbered(2)
    mirror(store, suite, [in_folder])
    add_pages(store, suite.id, [uploaded])
    mirror(store, suite, [in_folder])
    assert [name for name, _ in labels(store, suite)] == ["0.html", "1.html"]


@pytest.fixture
def two_suites(store):
    """They label differently, and both have page 1."""
    pages = numbered(3, marked=False)
    mine, theirs = suite_of(store, pages[:2], "mine")[0], suite_of(store, pages[1:], "theirs")[0]
    set_selectors(store, mine.id, {"article": "main", "boilerplate": "body"})
    set_kind_rules(store, mine.id, {"nav": "unscored"})
    set_selectors(store, theirs.id, {"article": "article p, h1", "boilerplate": "nav"})
    set_kind_rules(store, theirs.id, {"title": "unscored"})
    for entry_id in catalog.entry_ids(store, theirs.id):
        set_labels(store, entry_id, {5: "b"})
    return catalog.get_suite(store, mine.id), theirs


def test_an_exported_suite_changes_nothing_in_the_suite_that_it_joins(store, two_suites):
    mine, theirs = two_suites
    for _ in range(2):
        added = add_pages(store, mine.id, read_uploads([exported(store, theirs)]))
        assert catalog.get_suite(store, mine.id) == mine
        expected = [("0.html", "..aaaab"), ("1.html", "..aaaab"), ("2.html", "bb.aab.")]
        assert labels(store, mine) == expected
        assert "Not taken: its article selector “article p, h1”" in told(added)
        assert "1.html, which keeps the labels that it has" in told(added)


def test_a_changed_page_in_an_export_has_the_labels_of_the_suite_that_it_joins(store):
    mine, added = suite_of(store, [from_text("a.html", article(marked=True))], "mine")
    set_labels(store, *added.entry_ids, {0: "a"})
    theirs, added = suite_of(store, [from_text("a.html", article() + "\n")], "theirs")
    set_labels(store, *added.entry_ids, dict.fromkeys(range(7), "b"))
    add_pages(store, mine.id, read_uploads([exported(store, theirs)]))
    assert labels(store, mine) == [("a.html", "abaaaab")]


def test_two_exports_at_once_each_keep_their_labels(store, two_suites):
    both, _ = suite_of(store, read_uploads(exported(store, suite) for suite in two_suites))
    assert labels(store, both) == [page for suite in two_suites for page in labels(store, suite)]


DETAILS = {"title": "Old title", "author": "Old author", "date": "2020-01-01"}


def described(html, **changes):
    return replace(from_text("a.html", html), **{"fields": DETAILS, "shape": "old", **changes})


def only_entry(store, suite):
    [entry] = catalog.suite_entries(store, suite.id)
    return entry


@pytest.mark.parametrize("way", ["export", "same files", "other labels", "changed page"])
def test_adding_a_page_again_keeps_what_was_corrected_and_says_so(store, way):
    suite, added = suite_of(store, [described(article())])
    again = {
        "export": read_uploads([exported(store, suite)]),
        "same files": [described(article())],
        "other labels": [described(article(), reference=PARAGRAPHS[0])],
        "changed page": [described(EDITED)],
    }[way]
    set_fields(store, *added.entry_ids, {"title": "Right title", "author": ""})
    catalog.tag_pages(store, suite.id, added.entry_ids, "right")
    added = add_pages(store, suite.id, again)
    entry = only_entry(store, suite)
    assert (entry.fields, entry.shape) == ({"title": "Right title", "date": "2020-01-01"}, "right")
    assert "Not taken: the title “Old title”, the author “Old author” and the shape" in told(added)


@pytest.mark.parametrize("html", [article(), EDITED], ids=["same page", "changed page"])
def test_corrected_files_are_taken_and_an_old_export_does_not_undo_them(store, html):
    suite, _ = suite_of(store, [described(article(), reference=PARAGRAPHS[0], note="Old")])
    old = exported(store, suite)
    for title in ("Better title", "Right title"):
        fields = {**DETAILS, "title": title}
        page = described(html, fields=fields, shape="right", reference=PARAGRAPHS[1], note="Right")
        assert f"Taken: the title “{title}”" in told(add_pages(store, suite.id, [page]))
    add_pages(store, suite.id, read_uploads([old]))
    entry = only_entry(store, suite)
    assert (entry.fields, entry.shape, entry.note) == (fields, "right", "Right")
    assert entry.labels == "bbbbabb"


@pytest.mark.parametrize("as_zip", [True, False])
@pytest.mark.parametrize("now", ["b", NOT_CLICKED])
def test_old_clicks_do_not_undo_later_ones(store, as_zip, now):
    suite, added = suite_of(store, [from_text("a.html", article())])
    set_labels(store, *added.entry_ids, {3: "a"})
    old = read_uploads([exported(store, suite)]) if as_zip else list(documents(store, suite.id))
    set_labels(store, *added.entry_ids, {3: now})
    clicks = only_entry(store, suite).clicked
    add_pages(store, suite.id, old)
    assert only_entry(store, suite).clicked == clicks


def test_selectors_that_are_saved_while_others_are_being_applied_stay(store):
    suite, _ = suite_of(store, numbered(1, marked=False))

    def meanwhile(doing, share):
        if not catalog.get_suite(store, suite.id).selectors:
            set_selectors(store, suite.id, {"boilerplate": "body"})

    set_selectors(store, suite.id, {"article": "main"}, meanwhile)
    expected = {"article": "main", "boilerplate": "body"}
    assert catalog.get_suite(store, suite.id).selectors == expected
    assert labels(store, suite) == [("0.html", "bbaaaab")]
