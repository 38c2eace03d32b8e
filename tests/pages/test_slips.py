"""Every action of Runs, New run, Share and the notes: clicked twice, and from a stale tab."""

import threading

import pytest
from playwright.sync_api import expect

from sixway.extractors import Contender
from sixway.inputs import from_text
from sixway.progress import Stopped
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.store import Store
from sixway.store.runs import delete_run, find_run, list_runs
from sixway.store.schema import runs
from sixway.store.sharing import add_note, list_shares, notes_on
from sixway.store.suites import delete_suite, entry_ids, list_suites
from sixway.suites.importing import add_pages
from sixway.suites.labels import set_labels
from tests.pages.dashboard import (
    Server,
    button,
    double_click,
    dozing_tab,
    expect_told,
    open_screen,
    press,
    settle,
    stale_tab,
    visit,
)
from tests.pages.slow_network import Delayed
from tests.sample_pages import Pausing, article, numbered, run_pages, suite_of


def new_run(store, name):
    return run_pages(store, numbered(2), "resiliparse", name=name).run


def interrupt_itself(tab, name):
    """Clicks that the browser does not hold back, so each cuts short the script run of the last."""
    button(tab, name).focus()
    button(tab, name).evaluate(
        "button => [0, 30, 120, 250].forEach(ms => setTimeout(() => button.click(), ms))"
    )
    settle(tab)


def test_one_run_is_renamed_and_deleted(tab, hosted):
    store, server = hosted
    run = new_run(store, "Doomed")
    add_note(store, run.id, None, "", "Mind this")
    others = {each.id for each in list_runs(store)} - {run.id}
    visit(tab, server, f"runs?run={run.id}")
    press(tab, "Rename")
    tab.get_by_label("New name").fill("Going")
    double_click(tab, "Save the name")
    expect_told(tab, "Renamed the run “Doomed”")
    assert find_run(store, run.id).name == "Going"

    deleting, renaming = stale_tab(tab), stale_tab(tab)
    for each in (deleting, tab):
        press(each, "Delete")
    expect(tab.get_by_test_id("stPopoverBody")).to_contain_text("Delete the run “Going”")
    expect(tab.get_by_test_id("stPopoverBody")).to_contain_text("1 note and 0 working share links")
    double_click(tab, "Delete this run", 250)
    expect_told(tab, "Deleted the run “Going”")

    press(renaming, "Rename")
    for stale, name in ((deleting, "Delete this run"), (renaming, "Save the name")):
        button(stale, name).click()
        expect_told(stale, "Nothing was changed: the run “Going”")
        expect(stale.get_by_text("The run in this address has been deleted")).to_be_visible()
    assert {each.id for each in list_runs(store)} == others
    assert "Going" not in {each.name for each in list_runs(store)}
    press(renaming, "Show another run")
    expect(button(renaming, "Delete")).to_be_visible()


def test_an_address_whose_object_is_gone_says_so(tab, hosted):
    store, server = hosted
    run = list_runs(store, status="finished")[0]
    for address, words in {
        "?run=gone": "The run in this address has been deleted",
        "suites?suite=99999": "The suite in this address has been deleted",
        f"page?run={run.id}&page=999": "The page in this address is not here",
        "sweeps?sweep=gone": "The sweep in this address has been deleted",
        "sweeps?tool=Tune&tuning=gone": "The tuning in this address has been deleted",
        "compare?before=gone": "The run in this address has been deleted",
        f"compare?before={run.id}&before_row={run.id}-9": "The contender in this address",
    }.items():
        visit(tab, server, address)
        expect(tab.get_by_text(words)).to_be_visible()
        tab.get_by_role("button", name="Show another").click()
        expect(tab.get_by_text(words)).to_have_count(0)
        settle(tab)


def test_one_run_is_started_with_what_was_just_typed(tab, hosted):
    store, server = hosted
    visit(tab, server, "new_run?from=Paste+HTML")
    press(tab, "Start the run")
    expect(tab.get_by_role("alert")).to_contain_text("Paste a page's HTML first")
    suites = len(list_suites(store))
    tab.get_by_text("More options").click()
    expect(tab.get_by_test_id("stFileUploaderDropzone")).to_be_visible()  # It moves the button.
    tab.get_by_role("textbox", name="HTML").fill(article(marked=True))
    tab.get_by_role("textbox", name="Name").fill("Typed in haste")
    double_click(tab, "Start the run", 120)
    expect(tab.get_by_role("heading", name="Page", level=1)).to_be_visible()
    assert [run.name for run in list_runs(store) if "haste" in run.name] == ["Typed in haste"]
    assert len(list_suites(store)) == suites + 1

    suite, _ = suite_of(store, numbered(1), "Short-lived")
    visit(tab, server, f"new_run?from=A+stored+suite&suite={suite.id}")
    before = len(list_runs(store))
    delete_suite(store, suite.id)
    button(tab, "Start the run").click()
    expect_told(tab, "Nothing was changed: the suite “Short-lived”")
    assert len(list_runs(store)) == before


def test_one_note_is_added_and_one_is_deleted(tab, hosted):
    store, server = hosted
    run = new_run(store, "Noted")
    for text in ("First", "Second"):
        add_note(store, run.id, None, "", text)
    visit(tab, server, f"?run={run.id}")
    stale = stale_tab(tab)
    tab.get_by_label("New note").fill("Third")
    double_click(tab, "Add the note")
    expect_told(tab, "Added your note to the run “Noted”")
    expect(tab.get_by_label("New note")).to_have_value("")
    expect(tab.get_by_text("Write the note first")).to_have_count(0)

    for each in (stale, tab):
        press(each, "Delete")
    double_click(tab, "Delete this note", 250)
    expect_told(tab, "Deleted the note “First”")
    button(stale, "Delete this note").click()
    expect_told(stale, "Nothing was changed: the note “First”")
    stale.get_by_label("New note").fill("Third")
    button(stale, "Add the note").click()
    expect_told(stale, "already")
    assert [note.text for note in notes_on(store, run.id)] == ["Second", "Third"]


def test_scores_are_saved_as_one_run(tab, hosted):
    store, server = hosted
    run = new_run(store, "Relabelled")
    set_labels(store, entry_ids(store, run.suite_id)[0], {4: "b"})
    visit(tab, server, f"label?run={run.id}")
    stale = stale_tab(tab)
    for each in (tab, stale):
        double_click(each, "Save these scores as a run")
        expect_told(each, "The scores are saved as the run “Relabelled, rescored”")
    assert len(list_runs(store, suite_id=run.suite_id)) == 2


def test_a_run_is_cancelled_and_resumed_once(tab, hosted):
    store, server = hosted
    run_id = create_run(store, suite_of(store, numbered(2))[0].id, [Contender.of("resiliparse")])
    elsewhere = {"status": "running", "owner": "another-machine 1 1#lease", "heartbeat": 1e12}
    with store.write() as db:
        db.execute(runs.update().where(runs.c.id == run_id).values(elsewhere))
    visit(tab, server, f"runs?run={run_id}")
    cancelling = dozing_tab(tab, "Cancel run")
    double_click(tab, "Cancel run", 250)  # Resume takes its place.
    expect_told(tab, "Cancelled the run")
    expect(button(tab, "Resume")).to_be_visible()
    assert find_run(store, run_id).status == "cancelled"
    stale = stale_tab(tab)
    double_click(tab, "Resume", 250)
    expect(tab.get_by_role("link", name="Open", exact=False).first).to_be_visible()
    finished = find_run(store, run_id)
    assert finished.status == "finished"
    for each, name in ((stale, "Resume"), (cancelling, "Cancel run")):
        button(each, name).click()
        expect_told(each, f"out of date, so “{name}” changed nothing")
    assert find_run(store, run_id) == finished


def test_what_a_cancelled_run_has_done_is_kept_once(tab, hosted):
    store, server = hosted
    suite = suite_of(store, numbered(20, word="Cut"), "Cut short")[0]
    run_id = create_run(store, suite.id, [Contender.of("resiliparse"), Contender.of("justext")])

    def work():
        with pytest.raises(Stopped):
            execute(store, run_id, Pausing(6))

    working = threading.Thread(target=work, daemon=True)
    working.start()
    tab.goto(f"{server.url}/?run={run_id}")
    expect(tab.get_by_text("Provisional ranking, on 3 pages")).to_be_visible()
    button(tab, "Cancel run").click()
    working.join()
    expect(button(tab, "Keep what is done")).to_be_visible()
    keeping, resuming = stale_tab(tab), stale_tab(tab)
    double_click(tab, "Keep what is done", 250)
    expect(tab.get_by_text("This run is a sample: 3 of 20 pages")).to_be_visible()
    for stale, name in ((keeping, "Keep what is done"), (resuming, "Resume")):
        button(stale, name).click()
        expect_told(stale, f"out of date, so “{name}” changed nothing")
    assert [(run.status, run.pages) for run in list_runs(store, suite_id=suite.id)] == [
        ("finished", 3)
    ]


@pytest.mark.parametrize(
    ("address", "opener", "name"),
    [
        ("compare?suite={suite}&extractor=justext", "Try another version", "Run both"),
        ("label?run={run}", None, "Run the suite as it is now"),
        ("?run={run}", "Where resiliparse fails", "Run the shapes suite"),
    ],
)
def test_no_run_is_started_for_something_that_is_gone(tab, hosted, address, opener, name):
    store, server = hosted
    run = new_run(store, "Gone by then")
    add_pages(store, run.suite_id, [from_text("late.html", article())])
    visit(tab, server, address.format(run=run.id, suite=run.suite_id))
    if opener:
        tab.get_by_text(opener, exact=True).click()
    expect(button(tab, name)).to_be_visible()
    settle(tab)
    delete_suite(store, run.suite_id)
    before = list_runs(store)
    button(tab, name).click()
    expect_told(tab, "Nothing was changed: the ")
    assert list_runs(store) == before


def test_one_link_is_made_and_one_is_revoked(tab, hosted):
    store, server = hosted
    run = new_run(store, "Shared")

    def links():
        return [(s.title, s.state) for s in list_shares(store) if s.run_id == run.id]

    visit(tab, server, f"share?run={run.id}")
    for title, twice in (("Older", double_click), ("Newer", interrupt_itself)):
        tab.get_by_label("Title").fill(title)
        twice(tab, "Create a link")
        expect(tab.get_by_test_id("stMain").get_by_text(title, exact=True)).to_be_visible()
    assert links() == [("Newer", "active"), ("Older", "active")]
    stale = stale_tab(tab)
    for each in (stale, tab):
        press(each, "Revoke")
    double_click(tab, "Revoke this link", 250)
    expect_told(tab, "Revoked the link “Newer”")
    button(stale, "Revoke this link").click()
    expect_told(stale, "Nothing was changed: the link “Newer”")
    assert links() == [("Newer", "revoked"), ("Older", "active")]
    settle(stale)
    before = len(list_shares(store))
    delete_run(store, run.id)
    button(stale, "Create a link").click()
    expect_told(stale, "Nothing was changed: the run “Shared”")
    assert len(list_shares(store)) == before - 2


def test_the_file_has_the_note_that_was_just_typed(tab, hosted):
    store, server = hosted
    visit(tab, server, f"share?run={new_run(store, 'Filed').id}")
    files = []
    tab.on("download", lambda download: files.append(download))
    for number, click in enumerate((lambda *at: button(*at).click(), double_click) * 2):
        note = tab.get_by_label("Note to the reader")
        note.click()  # Or two rounds, on one spot within half a second, are one double click.
        note.fill(f"Proposal {number}")
        with tab.expect_download() as download:
            click(tab, "Download as one HTML file")
        assert f"Proposal {number}" in download.value.path().read_text()
    tab.get_by_label("Title").fill("Our choice")
    open_screen(tab, "Runs")
    open_screen(tab, "Share")
    expect(tab.get_by_label("Title")).to_have_value("Our choice")
    expect(tab.get_by_label("Note to the reader")).to_have_value("Proposal 3")
    assert len(files) == 4


def test_the_study_suite_is_started_once(tab, tmp_path):
    store = Store(str(tmp_path / "results.db"))
    only = new_run(store, "The only one")
    with Server(tmp_path / "results.db") as running, Delayed(running) as server:
        delete_run(store, only.id)
        visit(tab, server)
        stale = stale_tab(tab)
        double_click(tab, "Run the study suite")
        expect_told(tab, "Started a run on the study suite")
        button(stale, "Run the study suite").click()
        expect_told(stale, "changed nothing")
        assert len(list_runs(store)) == 1
