"""Every action of Suites: clicked twice, and from a stale tab, behind 80 ms of delay."""

import zipfile

import pytest
from playwright.sync_api import expect

from sixway.store import Store
from sixway.store import suites as catalog
from sixway.store.runs import list_runs
from sixway.store.sharing import add_note
from sixway.suites.importing import mirror
from sixway.suites.labels import set_labels
from tests.pages.dashboard import (
    Server,
    button,
    double_click,
    expect_told,
    press,
    settle,
    stale_tab,
    visit,
)
from tests.pages.slow_network import Delayed
from tests.sample_pages import article, numbered, run_pages, run_suite, suite_of


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    path = tmp_path_factory.mktemp("suites") / "results.db"
    store = Store(str(path))
    run_pages(store, numbered(1), "resiliparse")
    with Server(path) as server, Delayed(server) as distant:
        yield store, distant


def names(store):
    return {suite.name for suite in catalog.list_suites(store) if not suite.built_in}


def tick(tab, row):
    tab.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 52 + 35 * row})
    expect(button(tab, "Tag 1 page")).to_be_visible()
    settle(tab)


def asked(tab):
    return expect(tab.get_by_test_id("stPopoverBody"))


def test_a_suite_is_made_filled_copied_and_exported_once(tab, hosted, tmp_path):
    store, server = hosted
    before = names(store)
    visit(tab, server, "suites")
    stale = stale_tab(tab)
    for each in (stale, tab):
        press(each, "New suite")
        each.get_by_label("Name of the new suite").fill("Quay")
    double_click(tab, "Create")
    expect(tab.get_by_text("This suite has no pages yet")).to_be_visible()
    button(stale, "Create").click()
    asked(stale).to_contain_text("There is already a suite called")
    assert names(store) == before | {"Quay"}
    suite = catalog.list_suites(store)[0]

    (tmp_path / "a.html").write_text(article())
    tab.locator('input[type="file"]').set_input_files(tmp_path / "a.html")
    double_click(tab, "Add to the suite")
    expect_told(tab, "Added 1 page to the suite “Quay”")
    set_labels(store, *catalog.entry_ids(store, suite.id), {0: "b", 3: "a"})
    (tmp_path / "a.html").write_text(article().replace("Home", "Start"))
    settle(tab)
    tab.get_by_text("Add pages").click()
    tab.locator('input[type="file"]').set_input_files(tmp_path / "a.html")
    double_click(tab, "Add to the suite")
    expect(tab.get_by_text("1 of 2. 1 could not be")).to_be_visible()
    assert [entry.labels for entry in catalog.suite_entries(store, suite.id)] == ["...a..."]

    press(tab, "Rename")
    tab.get_by_label("New name").fill("Pier")
    double_click(tab, "Save the name")
    expect_told(tab, "Renamed the suite “Quay” to “Pier”")
    stale = stale_tab(tab)
    double_click(tab, "Make a copy")
    expect_told(tab, "Copied the suite “Pier” as “Pier copy”")
    button(stale, "Make a copy").click()
    expect_told(stale, "out of date, so “Make a copy” changed nothing")
    assert names(store) == before | {"Pier", "Pier copy"}
    with tab.expect_download() as download:
        button(tab, "Export as zip").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert b'"clicked": "article"' in archive.read("pages/a.labels.json")


def test_only_the_suite_on_screen_is_deleted(tab, hosted):
    store, server = hosted
    before = names(store)
    suite, added = suite_of(store, numbered(3)[1:], "Doomed")
    set_labels(store, min(added.entry_ids), {0: "a"})
    results = run_suite(store, suite, "resiliparse")
    add_note(store, results.run.id, None, "", "On the run")
    add_note(store, None, results.pages[0].page_id, "", "On a page")
    visit(tab, server, f"suites?suite={suite.id}")
    deleting, renaming, copying, adding = (stale_tab(tab) for _ in range(4))
    press(renaming, "Rename")
    adding.get_by_text("Add pages").click()
    press(adding, "Paste HTML")
    adding.get_by_role("textbox", name="HTML").fill(article())
    for each in (deleting, tab):
        press(each, "Delete")
    asked(tab).to_contain_text("Delete the suite “Doomed”?")
    asked(tab).to_contain_text("of 2 pages (1 by clicking), 1 run, 0 sweeps, 2 notes and 0 working")
    double_click(tab, "Delete for good", 250)
    expect_told(tab, "Deleted the suite “Doomed”")
    for stale, name in (
        (deleting, "Delete for good"),
        (renaming, "Save the name"),
        (copying, "Make a copy"),
        (adding, "Add to the suite"),
    ):
        button(stale, name).click()
        expect_told(stale, "Nothing was changed: the suite “Doomed”")
    assert names(store) == before


def test_only_the_ticked_pages_are_tagged_and_removed(tab, hosted):
    store, server = hosted
    suite, pages = catalog.create_suite(store, "Folder", "paths:x"), numbered(5)
    set_labels(store, max(mirror(store, suite, pages).entry_ids), {0: "a"})
    mirror(store, suite, pages[:4])
    run_suite(store, suite, "resiliparse")

    def left():
        return [(entry.name[0], entry.shape) for entry in catalog.suite_entries(store, suite.id)]

    visit(tab, server, f"suites?suite={suite.id}")
    tick(tab, 1)
    press(tab, "Tag 1 page")
    tab.get_by_label("Shape, such as").fill("news")
    double_click(tab, "Save the tag")
    expect_told(tab, "Tagged “1.html” in the suite “Folder” as “news”")
    assert left() == [("0", None), ("1", "news"), ("2", None), ("3", None)]

    stale = {}
    for opener, name in (
        ("Tag 1 page", "Save the tag"),
        ("Remove 1 page", "Remove from the suite"),
        ("Delete 1 page for good", "Delete with their runs"),
    ):
        stale[name] = stale_tab(tab)
        tick(stale[name], 1)
        press(stale[name], opener)
    press(tab, "Remove 1 page")
    asked(tab).to_contain_text("Remove “1.html” in the suite “Folder”?")
    double_click(tab, "Remove from the suite")
    expect_told(tab, "Removed “1.html”")
    for name, other in stale.items():
        button(other, name).click()
        expect_told(other, "Nothing was changed: “1.html”")
        other.close()
    assert left() == [("0", None), ("2", None), ("3", None)]
    assert len(list_runs(store, suite_id=suite.id)) == 1

    tick(tab, 0)
    press(tab, "Delete 1 page for good")
    asked(tab).to_contain_text("1 page, the labels of 1 page, 1 run, 0 sweeps")
    double_click(tab, "Delete with their runs")
    expect_told(tab, "Deleted “0.html”")
    forgetting = stale_tab(tab)
    for each in (forgetting, tab):
        press(each, "Forget them")
    double_click(tab, "Forget for good")
    expect_told(tab, "kept for “4.html”")
    button(forgetting, "Forget for good").click()
    expect_told(forgetting, "Nothing was changed: the clicks and tags")
    assert left() == [("2", None), ("3", None)]
    assert catalog.suite_entries(store, suite.id, gone=True) == []
    assert list_runs(store, suite_id=suite.id) == []
