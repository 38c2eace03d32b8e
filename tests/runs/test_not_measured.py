"""A page whose add-on cannot be installed is no result of the extractor's."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import func, select

from sixway.analysis.compare import Side, compare
from sixway.analysis.sweeps import SweepPlan, run_sweep
from sixway.analysis.verdict import Priorities, decide
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import from_text
from sixway.runs.rescoring import rescore
from sixway.runs.results import load_results
from sixway.store.runs import notices_of
from sixway.store.schema import extractions
from sixway.store.sweeps import get_sweep
from sixway.views.as_json import json_chunks
from sixway.views.document import TEAM
from sixway.views.sweep import failure_cautions
from sixway.views.verdict import verdict_blocks
from tests.extractors.language_pages import page_in, without_a_registry
from tests.sample_pages import numbered, run_pages, run_suite, suite_of

SAID = (
    "goose3 was not measured on 1 of 7 pages, because Sixway could not set up its add-on for "
    "Japanese. That does not count against it. It is compared with each other extractor on the "
    "pages that both have: on 6 pages, it scores"
)


@pytest.fixture
def offline(monkeypatch, tmp_path):
    without_a_registry(monkeypatch, tmp_path)
    return monkeypatch


def said(store, results, priorities=None):
    return " ".join(each.text for each in verdict_blocks(decide(store, results, priorities), TEAM))


def test_it_lowers_no_figure_and_everything_says_so(store, offline):
    results = run_pages(store, [*numbered(6), page_in("ja")], "trafilatura", "goose3")
    assert results.totals["pages"].tolist() == [7, 6] and not results.totals["errors"].any()
    assert results.value("score")[1] == results.where(range(6)).value("score")[1] > 0.9
    assert SAID in said(store, results) and SAID in said(store, results, Priorities(quickest=True))
    assert "add-on for Japanese" in notices_of(store, results.run.id)[0]["message"]
    with store.read() as db:
        assert db.scalar(select(func.count()).select_from(extractions)) == 13
    exported = json.loads("".join(json_chunks(store, results)))
    assert exported["verdict"]["not_measured"][0].startswith(SAID)
    assert [row["not_measured"] for row in exported["contenders"]] == [0, 1]
    assert exported["pages"][6]["results"][1]["status"] == "not measured"
    comparison = compare(Side(results, 0), Side(results, 1))
    assert (len(comparison.paired.pages), comparison.not_measured) == (6, ["ja.html"])
    assert SAID in said(store, load_results(store, rescore(store, results.run)))


@pytest.mark.registry
def test_the_next_run_tries_again_and_extracts_only_that_page(store, offline):
    suite, _ = suite_of(store, [*numbered(2), page_in("ja")])
    first = run_suite(store, suite, "goose3")
    offline.undo()
    second = run_suite(store, suite, "goose3")
    assert first.statuses[:, 0].tolist() == ["ok", "ok", "not measured"]
    assert second.statuses[:, 0].tolist() == ["ok"] * 3
    assert (second.counts["extraction_id"] == first.counts["extraction_id"])[:2].all()


def test_a_sweep_leaves_the_page_out_and_says_so(store, offline):
    suite, _ = suite_of(store, [*numbered(2), page_in("ja")])
    plan = SweepPlan.parse(Contender.of("goose3"), ["parse_lists"])
    sweep = get_sweep(store, run_sweep(store, suite.id, plan))
    assert sweep.pages == 2 and "in no figure: 1 page" in failure_cautions(store, sweep, TEAM)[0]


def test_estimates_leave_the_page_out_for_that_contender_alone(store, offline):
    unlabelled = from_text("ja.html", page_in("ja").html.replace("data-unit", "data-x"))
    results = run_pages(store, [*numbered(6, marked=False), unlabelled], "trafilatura", "goose3")
    verdict = decide(store, results)
    assert verdict.results.totals["estimated"].tolist() == [7, 6]
    alone = decide(store, results.where(range(6))).figures.values[1]
    assert verdict.figures.values[1] == pytest.approx(alone) and SAID in said(store, results)


def test_one_that_lacks_most_pages_is_not_picked(store, offline):
    pages = [
        replace(page_in("ja"), name="a"),
        from_text("b", page_in("ja").html + " "),
        *numbered(1),
    ]
    results = run_pages(store, pages, "goose3", "justext:length_high=9999")
    assert decide(store, results).candidates[-1].ruled_out == "not measured on most pages"


def test_with_no_page_measured_there_is_no_pick_and_no_comparison(store, offline):
    results = run_pages(store, [page_in("ja")], "goose3", "goose3:parse_lists=false")
    assert np.isnan(results.value("score")).all()
    assert "no extractor in this run was measured" in said(store, results)
    assert json.loads("".join(json_chunks(store, results)))["verdict"]["pick"] is None
    with pytest.raises(UserError, match="no page on which both were measured"):
        compare(Side(results, 0), Side(results, 1))
