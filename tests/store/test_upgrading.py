"""Suites and runs that the release stored, on pages that are cut in another way today."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier
from types import SimpleNamespace

import pytest
from sqlalchemy import text

from sixway.cli import main
from sixway.errors import UserError
from sixway.inputs import from_text, read_paths
from sixway.progress import Stopped
from sixway.runs.execution import execute
from sixway.runs.rescoring import rescore, with_current_labels
from sixway.runs.results import load_results, page_detail
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store
from sixway.store.pages import html_of, unit_texts
from sixway.store.runs import get_run, list_runs, notices_of
from sixway.store.sharing import notes_on
from sixway.store.suites import get_suite, remove_pages, suite_entries
from sixway.suites.importing import up_to_date
from sixway.suites.labels import set_labels, set_selectors
from sixway.suites.recutting import left_behind
from sixway.views.as_json import json_chunks
from tests.sample_pages import run_suite, suite_of
from tests.store.recut_pages import CODE, FIRST, LAST, moving
from tests.store.released_store import FIRST as FIRST_RELEASE
from tests.store.released_store import changes, released_store

pytestmark = pytest.mark.registry
TWO = ("resiliparse:main_content=false", "justext")
CLICKED = [
    *[("Share", "-"), ("Sign up to our letter today", "-")],
    *[("Front", "b"), ("TITLE", "a"), (FIRST, "a"), (" ".join(CODE), "a"), ("1 2 3", "-")],
    *[("Share", "-"), (LAST, "a"), ("Share", "b")],
]


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def released(request, tmp_path_factory):
    with released_store(
        FIRST_RELEASE, request.param, tmp_path_factory.mktemp("moving"), "recut_script.py"
    ) as old:
        yield old


@pytest.fixture
def old(released, capsys):
    """Gives one test its own suite. Whatever it does, the release's run must say what it said."""
    opened = []

    def sixway(*words, code=0):
        assert main([*map(str, words), "--db", released.location]) == code
        return capsys.readouterr()

    def open_suite(name):
        opened.append(said := released.runs[name])
        run = get_run(released.store, said["run"])
        suite = get_suite(released.store, run.suite_id)
        return SimpleNamespace(store=released.store, run=run, suite=suite, sixway=sixway)

    yield open_suite
    store = Store(released.location)  # Nothing is remembered of it.
    for said in opened:
        if said["run"] in {run.id for run in list_runs(store)}:
            now = json.loads("".join(json_chunks(store, load_results(store, said["run"]))))
            assert not list(changes({"contenders": said["contenders"]}, now))
    store.engine.dispose()


def blocks(store, suite, field="labels", place=0):
    entry = suite_entries(store, suite.id)[place]
    with store.read() as db:
        texts, codes = unit_texts(db, entry.page_id), getattr(entry, field)
    return [("TITLE" if t == entry.name else t, c) for t, c in zip(texts, codes, strict=True)]


def count(store, table, where="1 = 1"):
    with store.read() as db:
        return db.scalar(text(f"SELECT count(*) FROM {table} WHERE {where}"))


def calls(store):
    return count(store, "extractions", "copy_of IS NULL")


def test_clicks_and_notes_follow_their_text_and_the_changed_calls_are_made_once(old):
    it = old("clicks")
    before, copies = calls(it.store), count(it.store, "pages", "first_id IS NULL")
    was = page_detail(it.store, load_results(it.store, it.run.id), 0)
    results = run_suite(it.store, it.suite, *TWO)
    assert blocks(it.store, it.suite, "clicked") == CLICKED
    assert calls(it.store) == before + len(TWO)
    assert count(it.store, "pages", "first_id IS NULL") == copies
    now = page_detail(it.store, results, 0)
    assert [len(each.amounts) for each in now.extractions] == [len(CLICKED)] * 2
    assert page_detail(it.store, load_results(it.store, it.run.id), 0) == was
    for page in (was.page, now.page):
        assert [n.text for n in notes_on(it.store, page.run_id, page.page_id)] == ["About clicks"]
    told = " ".join(notice["message"] for notice in notices_of(it.store, results.run.id))
    assert "Clicks carried over by their text: 6 of 6" in told
    assert "1 new block came without a label" in told
    rows = count(it.store, "extractions")
    run_suite(it.store, it.suite, *TWO)
    assert count(it.store, "extractions") == rows


def test_a_suite_that_the_release_exported_comes_back_with_its_clicks(released):
    suite, added = suite_of(released.store, read_paths([released.folder / "clicks.zip"]))
    assert blocks(released.store, suite, "clicked") == CLICKED
    assert not added.notices


@pytest.mark.parametrize("name", ["marks", "reference", "snippets", "selectors"])
def test_an_uploaded_suite_comes_to_what_a_fresh_import_gives(old, name, tmp_path):
    it, html = old(name), moving(name, marked=name == "marks")
    more = {
        "reference": {"reference": "\n".join([FIRST, *CODE, LAST])},
        "snippets": {"wanted": (FIRST[:60],), "unwanted": ("Front",)},
    }.get(name, {})
    html = html.replace("bees", "<em>Advert</em> bees") if name == "selectors" else html
    other = Store(str(tmp_path / "fresh.db"))
    fresh = suite_of(other, [replace(from_text(name, html), **more)])[0]
    set_selectors(other, fresh.id, it.suite.selectors)
    ours, theirs = run_suite(it.store, it.suite, *TWO), run_suite(other, fresh, *TWO)
    assert blocks(it.store, it.suite) == blocks(other, fresh)
    assert ours.run.suite_hash == theirs.run.suite_hash != it.run.suite_hash
    for counted in ours.counts.keys() - {"seconds", "extraction_id"}:
        assert ours.counts[counted] == pytest.approx(theirs.counts[counted], nan_ok=True), counted


def test_files_are_read_again_for_the_marks_that_the_store_never_had(old, released):
    it = old("files")
    [entry] = suite_entries(it.store, it.suite.id)
    set_labels(it.store, entry.id, {0: "a"})
    it.sixway("run", released.folder / "files", "-e", "justext")
    assert [each.id for each in suite_entries(it.store, it.suite.id)] == [entry.id]
    assert {("Advert", "b"), (FIRST, "a"), ("Front", "a")} <= set(blocks(it.store, it.suite))


def test_a_page_that_is_cut_as_before_keeps_its_row(old):
    it = old("still")
    before = count(it.store, "pages"), count(it.store, "units")
    results = run_suite(it.store, it.suite, *TWO)
    assert (count(it.store, "pages"), count(it.store, "units")) == before
    assert notices_of(it.store, results.run.id) == []


def test_counts_of_an_earlier_scorer_are_not_used_again(old):
    it = old("nfd")
    shared = load_results(it.store, it.run.id).totals["shared_words"][0]
    now = run_suite(it.store, it.suite, *TWO).totals
    assert now["shared_words"][0] == now["reference_words"][0] == shared + 1  # The word is café.


def test_a_library_that_was_told_the_wrong_language_is_told_the_right_one(old):
    it = old("language")
    before = calls(it.store)
    rescored = rescore(it.store, it.run)
    assert "Languages" in {notice["name"] for notice in notices_of(it.store, rescored)}
    results = run_suite(it.store, it.suite, *TWO)
    assert calls(it.store) == before + len(TWO)
    assert load_results(it.store, it.run.id).value("recall")[1] == 0
    assert (results.pages[0].language, results.value("recall")[1]) == ("de", 1)
    found = json.loads(it.sixway("diff", it.run.id, results.run.id, "--json").out)
    assert [each["other_language"] for each in found["comparisons"]] == [[], ["language"]]


def test_a_click_that_cannot_follow_is_told_until_the_page_is_labelled_again(old):
    it = old("lost")
    for _ in range(2):
        said = it.sixway("run", "--suite", "lost", "-e", "justext").err
        assert "1 click found no block to go to: lost (1)" in said
    set_labels(it.store, suite_entries(it.store, it.suite.id)[0].id, {0: "b"})
    assert left_behind(it.store, it.suite.id) == []


def test_rescoring_places_the_stored_texts_on_the_new_blocks(old):
    it = old("rescored")
    [was], before = suite_entries(it.store, it.suite.id), calls(it.store)
    up_to_date(it.store, it.suite.id)
    with pytest.raises(UserError, match="other blocks"):
        set_labels(it.store, was.id, {0: "a"}, page_hash=was.page_hash)
    set_labels(it.store, was.id, {2: "a"})
    stored = load_results(it.store, it.run.id)
    assert with_current_labels(it.store, stored) is stored
    results = load_results(it.store, rescore(it.store, it.run))
    assert (results.run.scorer_version, calls(it.store)) == (SCORER_VERSION, before)
    assert page_detail(it.store, results, 0).extractions[2].amounts == "0030300000"
    assert (results.totals["recovered_units"][2], results.totals["leaked_units"][2]) == (2, 0)
    assert rescore(it.store, it.run) == results.run.id


def test_a_baseline_of_the_release_differs_in_nothing_from_the_same_run_today(old):
    it = old("baseline")
    now = run_suite(it.store, it.suite, *TWO).run
    for pair in ((it.run.id, now.id), (now.id, it.run.id)):
        strict = "--max-drop", 0, "--max-lost", 0, "--max-leaked", 0, "--same-pages"
        for each in json.loads(it.sixway("diff", *pair, *strict, "--json").out)["comparisons"]:
            assert (each["pages"], each["units"], each["rescored"]) == (2, [], it.run.id)
            assert {figure["change"] for figure in each["figures"].values()} == {0}
    printed = " ".join(it.sixway("diff", f"{it.run.id}/2", f"{now.id}/1", code=1).out.split())
    assert "stored texts are scored here" in printed and "newly leaked" in printed


def test_a_move_that_was_cut_off_is_finished_once_by_two_processes(old, released):
    it, together = old("racing"), Barrier(2)
    before = count(it.store, "pages")

    def stop_at_three(doing, share):
        if "3 of 8" in doing:
            raise Stopped

    def go_on(store):
        together.wait()
        run_suite(store, it.suite, *TWO, name=str(id(store)))

    with pytest.raises(Stopped):
        up_to_date(it.store, it.suite.id, stop_at_three)
    assert count(it.store, "pages") == before + 3
    rows, other = count(it.store, "extractions"), Store(released.location)
    with ThreadPoolExecutor(2) as both:
        list(both.map(go_on, (it.store, other)))
    other.engine.dispose()
    assert [blocks(it.store, it.suite, "clicked", n) for n in range(8)] == [CLICKED] * 8
    assert (count(it.store, "pages"), count(it.store, "extractions")) == (before + 8, rows + 16)


def test_an_unfinished_run_is_finished_on_the_new_blocks_alone(released):
    execute(released.store, released.unfinished)
    results = load_results(released.store, released.unfinished)
    assert results.run.scorer_version == SCORER_VERSION
    amounts = [each.amounts for each in page_detail(released.store, results, 0).extractions]
    assert [len(each) for each in amounts] == [len(CLICKED)] * 3
    assert (results.totals["recovered_units"][2], results.totals["leaked_units"][2]) == (1, 1)


def test_the_html_lasts_as_long_as_any_cut_of_it_and_no_longer(old):
    it = old("deleted")
    first = load_results(it.store, it.run.id).pages[0].page_id
    up_to_date(it.store, it.suite.id)
    [entry] = suite_entries(it.store, it.suite.id)
    with it.store.read() as db:
        assert html_of(db, entry.page_id) == html_of(db, first) != ""
    remove_pages(it.store, it.suite.id, [entry.id], for_good=True)
    assert list_runs(it.store, suite_id=it.suite.id) == []
    assert count(it.store, "pages", f"id IN ({first}, {entry.page_id})") == 0
