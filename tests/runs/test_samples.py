"""Whatever is called a sample is one, and its suite still holds every page."""

import subprocess
import sys
from collections import Counter
from concurrent.futures import Future

import pytest

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import read_paths
from sixway.progress import Stopped
from sixway.runs.execution import execute, stop_and_keep
from sixway.runs.new_run import create_run
from sixway.runs.requests import Request
from sixway.runs.results import load_results
from sixway.runtimes import shared_pool
from sixway.runtimes.own import as_contender
from sixway.store.runs import Settings, ask_to_stop, cancel_run, get_run, list_runs
from sixway.store.suites import page_counts
from sixway.suites.gathering import gather
from sixway.suites.importing import add_pages
from sixway.suites.sources import Sources
from tests.runs.crawls import SITES, write_crawl
from tests.sample_pages import Pausing, numbered, run_suite, suite_of

GOOD, SILENT = "resiliparse", "resiliparse:skip_elements=p"


def sites_in(html_texts):
    return Counter(site for html in html_texts for site in SITES if f"of {site}." in html)


def sites_of(results):
    return Counter(page.site or page.folder for page in results.pages)


def stopping_at(store, pages, act=stop_and_keep):
    """A Progress that acts on the run once it ranks on so many pages, and notes each ranking."""

    def watch(doing, share):
        if ranking := getattr(doing, "provisional", None):
            watch.ranked.append(ranking["pages"])
            if ranking["pages"] >= pages and (runs := list_runs(store)):
                act(store, runs[0].id)

    watch.ranked = []
    return watch


class FirstSitesAtOnce:
    """An executor that answers for the crawl's first two sites, and for a few other pages."""

    size = 2

    def __init__(self, store, others):
        self.store, self.others = store, others

    def submit(self, task):
        if sites_in([task.html.decode()]).keys() <= set(SITES[:2]):
            return shared_pool().submit(task)
        self.others -= bool(list_runs(self.store))
        answers = list_runs(self.store) and self.others >= 0
        return shared_pool().submit(task) if answers else Future()


@pytest.mark.parametrize("form", ["jsonl", "warc", "tar", "zip"])
def test_stop_and_keep_takes_each_site_in_its_share_whatever_was_extracted_first(
    db, tmp_path, form
):
    sources, watch = Sources([write_crawl(tmp_path, form, 35)]), stopping_at(db, 12)
    request = Request([Contender.parse(GOOD)], Settings())
    results = request.run(db, sources, watch, executor=FirstSitesAtOnce(db, 16))
    counts = [sites_of(results)[site] for site in SITES]
    assert min(counts) >= 2 and max(counts) - min(counts) <= 1
    assert results.run.sample == {"of": 210, "settled": False}
    assert max(watch.ranked) <= len(results.pages)


def test_pages_read_in_the_files_order_are_not_ranked_until_all_are_read(db, tmp_path):
    ranked_while_reading = []

    def watch(doing, share):
        if doing.startswith("Reading"):
            ranked_while_reading.append(hasattr(doing, "provisional"))

    sources = Sources([write_crawl(tmp_path, "jsonl", 20)])
    Request([Contender.parse(GOOD)], Settings()).run(db, sources, watch)
    assert ranked_while_reading and not any(ranked_while_reading)


@pytest.mark.parametrize("cancelled_first", [False, True])
def test_pages_that_an_earlier_run_has_stored_are_no_likelier_to_be_kept(
    db, tmp_path, cancelled_first
):
    suite, added = gather(db, Sources([write_crawl(tmp_path, "jsonl", 15)]))
    run_suite(db, suite, GOOD, entry_ids=list(added.entry_ids)[:30])
    run_id = create_run(db, suite.id, [Contender.parse(GOOD)])
    if cancelled_first:
        with pytest.raises(Stopped):
            execute(db, run_id, Pausing(12), stopping_at(db, 16, cancel_run))
        ask_to_stop(db, run_id)
    execute(db, run_id, Pausing(12), stopping_at(db, 16))
    counts = [sites_of(load_results(db, run_id))[site] for site in SITES]
    assert min(counts) >= 2 and max(counts) - min(counts) <= 1


def cancelled_run_of_a_command(db, pages_done):
    suite = suite_of(db, numbered(8))[0]
    run_id = create_run(db, suite.id, [as_contender("command:cat")])
    if pages_done:
        with pytest.raises(Stopped):
            execute(db, run_id, Pausing(pages_done), stopping_at(db, pages_done, cancel_run))
    cancel_run(db, run_id)
    return run_id


def test_stop_and_keep_needs_no_code_of_an_own_contender(sixway, db):
    run_id = cancelled_run_of_a_command(db, 3)
    assert "a sample of 8" in sixway("runs", "--stop-and-keep", run_id)
    assert load_results(db, run_id).totals["answered"].tolist() == [3]
    assert len(sixway("run", "--suite", "pages", "--command", "cat", "--json")["pages"]) == 8


def test_the_whole_command_ends_on_all_pages_after_a_stop_that_came_to_nothing(sixway, db):
    run_id = cancelled_run_of_a_command(db, 0)
    assert "no pages to keep" in sixway("runs", "--stop-and-keep", run_id, code=2)
    ask_to_stop(db, run_id)  # As if its process had been killed before it could stop.
    again = sixway("run", "--suite", "pages", "--command", "cat", "--json")
    assert (again["run"], len(again["pages"]), again["sample"]) == (run_id, 8, None)


def test_a_sample_of_a_suite_is_the_sample_of_its_files(sixway, db, tmp_path):
    path = write_crawl(tmp_path, "jsonl", 5)
    of_files = sixway("run", path, "--sample", 6, "-e", GOOD, "--json")
    assert sorted(page["site"] for page in of_files["pages"]) == sorted(SITES)
    gather(db, Sources([path]))
    stored = ["--suite", "crawl.jsonl", "--sample", 6, "-e", GOOD, "--json"]
    (sweep,) = sixway("sweep", *stored, "-p", "links")["sweeps"]
    names = [page["name"] for page in of_files["pages"]]
    assert [page.name for page in load_results(db, sweep["sweep"]).pages] == names
    of_suite = sixway("run", *stored)
    assert [page["name"] for page in of_suite["pages"]] == names
    assert of_files["name"] == of_suite["name"] == "crawl.jsonl (sample of 6)"


def test_a_sample_of_files_does_not_take_the_name_of_all_of_them(sixway, tmp_path):
    sixway("run", write_crawl(tmp_path, "folder", 2), "--sample", 3, "--seed", 4, "-e", GOOD)
    assert "crawl (sample of 3, seed 4)" in sixway("run", "--suite", "crawl", "-e", GOOD, code=2)


def test_a_folder_is_read_to_its_end_although_the_pick_is_settled(sixway, db, tmp_path):
    folder = write_crawl(tmp_path, "folder", 40)
    run = sixway("run", folder, "--until-settled", "-e", GOOD, "-e", SILENT, "--json")
    assert run["sample"]["settled"] and run["sample"]["pages"] < 100
    assert list(page_counts(db).values()) == [run["sample"]["of"]] == [240]


KILLED_WHILE_READING = """
import os, sys
from pathlib import Path
from sixway.store import Store
from sixway.suites.gathering import gather
from sixway.suites.sources import Sources

def die_at_the_first_page(added):
    if added.entry_ids:
        os._exit(9)

gather(Store(sys.argv[1]), Sources([Path(sys.argv[2])]), on_page=die_at_the_first_page)
"""


def test_a_suite_whose_reading_was_killed_is_refused_until_it_is_read_again(sixway, db, tmp_path):
    folder = write_crawl(tmp_path, "folder", 4)
    killed = [sys.executable, "-c", KILLED_WHILE_READING, str(db.file), str(folder)]
    assert subprocess.run(killed, check=False).returncode == 9
    for words in (
        ["run", "-e", GOOD],
        ["sweep", "-e", GOOD],
        ["tune", "-e", GOOD],
        ["diff", GOOD, SILENT],
        ["export", "-o", tmp_path / "suite.zip"],
    ):
        assert "only partly read" in sixway(*words, "--suite", "crawl", code=2)
    sixway("run", folder, "-e", GOOD)
    # Reading the same files again changes nothing, so a kill then leaves the suite whole.
    assert subprocess.run(killed, check=False).returncode == 9
    assert len(sixway("run", "--suite", "crawl", "-e", GOOD, "--json")["pages"]) == 24


def test_so_is_one_to_which_an_upload_was_cancelled(store, tmp_path):
    suite, folder = suite_of(store, numbered(1))[0], write_crawl(tmp_path, "folder", 4)
    request = Request([Contender.parse(GOOD)], Settings())

    def cancel(added):
        if added.entry_ids:
            raise Stopped

    with pytest.raises(Stopped):
        add_pages(store, suite.id, read_paths([folder]), cancel)
    with pytest.raises(UserError, match="only partly read"):
        request.start(store, suite.id)
    add_pages(store, suite.id, read_paths([folder]))
    assert get_run(store, create_run(store, suite.id, request.contenders)).pages == 25
