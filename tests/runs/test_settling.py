"""Provisional rankings, and runs that end before their last page."""

import json
import zipfile
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.analysis.verdict import decide
from sixway.extractors import Contender
from sixway.inputs import Document, Predictions, read_uploads
from sixway.inputs.sampling import fair_order
from sixway.progress import Stopped, unwatched
from sixway.runs.execution import execute, stop_and_keep
from sixway.runs.failures import reused_failures
from sixway.runs.new_run import create_run
from sixway.runs.requests import Request
from sixway.runs.rescoring import rescore
from sixway.runs.results import load_results, page_detail
from sixway.scoring.settling import SETTLING_MARGIN, Settling
from sixway.store.runs import Settings, cancel_run, get_run, list_runs
from sixway.store.suites import suite_entries
from sixway.suites.sources import Sources
from sixway.views.as_json import json_chunks, summary_of
from tests.sample_pages import PARAGRAPHS, Pausing, article, numbered, run_suite, suite_of

GOOD, SILENT = map(Contender.parse, ("resiliparse", "resiliparse:skip_elements=p"))
NAMES = [f"{site}/{n}.html" for site in "abc" for n in range(100)]


def html_of(name, marked=True):
    return article([f"{text} It is in {name}." for text in PARAGRAPHS], marked)


@pytest.fixture
def crawl(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "crawl.zip", "w") as archive:
        for name in NAMES:
            archive.writestr(name, html_of(name))
        for n in range(8):
            archive.writestr(f"z/copy {n}.html", html_of(NAMES[n]))
    return Sources([path])


@given(st.lists(st.integers(0, 4), max_size=80), st.integers(0, 9))
def test_any_first_part_of_the_order_has_each_site_in_its_share(sites, seed):
    order = fair_order(sites, seed)
    assert sorted(order) == list(range(len(sites)))
    first = Counter(sites[place] for place in order[: len(sites) // 2])
    assert all(abs(first[site] - size / 2) <= 3 for site, size in Counter(sites).items())


def test_a_rule_that_is_looked_at_after_every_page_is_seldom_wrong():
    draw, wrong = np.random.default_rng(0), 0
    # The second is just too far behind, although it is ahead on nine pages in ten.
    gaps = np.where(np.arange(200) < 20, 0.5, -0.044)
    assert gaps.mean() > SETTLING_MARGIN
    for _ in range(150):
        rule = Settling(2, len(gaps))
        for gap in draw.permutation(gaps):
            rule.add(np.array([0.5 + gap, 0.5]))
            if rule.pick is not None:
                break
        wrong += rule.pick == 1
    assert wrong <= 4


def test_pages_that_are_read_at_random_make_the_same_run(store, crawl):
    results = Request([GOOD, SILENT], Settings()).run(store, crawl)
    assert [page.name for page in results.pages] == NAMES
    assert [entry.name for entry in suite_entries(store, results.run.suite_id)] == NAMES
    assert [run.id for run in list_runs(store, None)] == [results.run.id]
    assert (results.run.sample, results.run.provisional) == (None, None)
    assert results.totals["answered"][0] == len(NAMES)


def test_a_failure_in_the_head_start_is_not_called_a_stored_one(store, crawl):
    failing = Contender.parse("trafilatura:prune_xpath=///")
    results = Request([failing], Settings()).run(store, crawl)
    assert results.totals["errors"][0] and reused_failures(store, results.run.id) is None


def test_until_settled_reads_every_page_and_gives_the_same_sample_again(store, crawl):
    request = Request([SILENT, GOOD], Settings(until_settled=True))
    results = request.run(store, crawl)
    assert results.run.sample == {"of": len(NAMES), "settled": True}
    assert 10 <= len(results.pages) < len(suite_entries(store, results.run.suite_id)) == len(NAMES)
    assert {page.folder for page in results.pages} >= {"a", "b", "c"}
    verdict = decide(store, results)
    assert (verdict.pick.slot, "is a sample" in summary_of(verdict)) == (1, True)
    again = request.run(store, crawl)
    assert [page.hash for page in again.pages] == [page.hash for page in results.pages]


@pytest.mark.parametrize(
    "ready_made", [[], [Predictions("old", None, dict.fromkeys(NAMES, "Home"))]]
)
def test_an_upload_is_kept_whole_and_settles_on_the_pages_read_first(
    store, crawl, monkeypatch, ready_made
):
    with crawl.paths[0].open("rb") as file:
        items = list(read_uploads([("crawl.zip", file)], None, 7))
    request = Request([SILENT, GOOD], Settings(until_settled=True), ready_made)
    monkeypatch.setattr("sixway.runs.requests.run_in_background", execute)
    results = load_results(store, request.start_on_new_pages(store, "crawl", items, unwatched))
    first = dict.fromkeys(item.hash for item in items if isinstance(item, Document))
    assert {page.hash for page in results.pages} == set(list(first)[: len(results.pages)])
    assert results.run.sample == {"of": len(NAMES), "settled": True}
    assert len(results.pages) < len(suite_entries(store, results.run.suite_id)) == len(NAMES)


@pytest.mark.parametrize("marked", [True, False])
def test_a_settled_run_is_an_ordinary_run_on_its_pages(store, marked):
    suite = suite_of(store, numbered(60, marked))[0]
    run_id = create_run(store, suite.id, [SILENT, GOOD], Settings(until_settled=True))
    execute(store, run_id)
    results = load_results(store, run_id)
    run, ids = results.run, [page.entry_id for page in results.pages]
    assert (run.sample, run.done, run.total) == (
        {"of": 60, "settled": True},
        2 * len(ids),
        2 * len(ids),
    )
    assert ids == sorted(ids) and 10 <= len(ids) < 60
    plain = run_suite(store, suite, SILENT.spec, GOOD.spec, entry_ids=ids)
    ours, theirs = (json.loads("".join(json_chunks(store, each))) for each in (results, plain))
    assert all(ours[key] == theirs[key] for key in ("contenders", "pages", "signature"))
    assert get_run(store, rescore(store, run)).sample == run.sample


@pytest.mark.parametrize("cancelled_first", [False, True])
def test_stop_and_keep_ends_on_the_pages_that_all_have_done(store, cancelled_first):
    suite, rankings = suite_of(store, numbered(20))[0], []
    run_id = create_run(store, suite.id, [SILENT, GOOD])

    def watch(doing, share):
        if (ranking := getattr(doing, "provisional", None)) and ranking["pages"] == 3:
            rankings.append([label for label, _, _ in ranking["scores"]])
            (cancel_run if cancelled_first else stop_and_keep)(store, run_id)

    if cancelled_first:
        with pytest.raises(Stopped):
            execute(store, run_id, Pausing(7), watch)
        assert stop_and_keep(store, run_id)
    execute(store, run_id, Pausing(7), unwatched if cancelled_first else watch)
    results = load_results(store, run_id)
    assert rankings[0] == ["resiliparse", "resiliparse (skip_elements=p)"]
    assert (len(results.pages), results.run.sample) == (3, {"of": 20, "settled": False})
    for place, page in enumerate(results.pages):
        number = page.name.removesuffix(".html")
        assert f"Item {number}." in page_detail(store, results, place).extractions[1].text
    assert not stop_and_keep(store, run_id)
