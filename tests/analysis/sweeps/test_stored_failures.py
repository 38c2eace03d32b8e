"""A stored failure stands in for a new call only where it must, and never in silence."""

import json

import pytest
from sqlalchemy import func, select, update

from sixway.analysis.compare.sides import run_both
from sixway.analysis.sweeps import SweepPlan, load_findings, run_sweep
from sixway.analysis.sweeps.experiments import EXPERIMENTS
from sixway.analysis.sweeps.lab import run_experiment
from sixway.cli import main
from sixway.extractors import Contender
from sixway.inputs import Predictions, from_text
from sixway.runs.failures import HOW_TO_RETRY, reused_failures
from sixway.runtimes import Limits
from sixway.store.runs import Settings
from sixway.store.schema import extractions
from sixway.views.document import TEXT, Reveal
from sixway.views.sweep import sweep_blocks
from sixway.views.terminal import as_terminal
from tests.sample_pages import PARAGRAPHS, article, numbered, run_suite, suite_of

REFUSING = "readability:maxElemsToParse=1"
"""It fails on every page."""


def attempts(store):
    with store.read() as db:
        return db.scalar(select(func.count()).select_from(extractions))


def spoil(store, **values):
    with store.write() as db:
        db.execute(update(extractions).values({"status": "timeout", "text": ""} | values))


def test_more_memory_is_another_chance(store):
    suite, _ = suite_of(store, [from_text("long.html", article(PARAGRAPHS * 1000))])
    tight = Settings(limits=Limits(memory_mb=20))
    first, again = (run_suite(store, suite, "readability", settings=tight) for _ in range(2))
    assert (first.statuses, again.statuses, attempts(store)) == ([["error"]], [["error"]], 1)
    assert reused_failures(store, first.run.id) is None
    assert reused_failures(store, again.run.id).startswith(
        "1 error of Readability came from the store"
    )

    roomy = run_suite(store, suite, "readability")
    assert roomy.statuses == [["ok"]]
    assert reused_failures(store, roomy.run.id) is None


@pytest.mark.parametrize(
    "as_stored",
    [
        {"status": "error", "error": "It used more than 4,096 MB of memory.", "memory_mb": 0},
        {"status": "timeout", "error": "No answer within 30 seconds.", "seconds": 900},
    ],
)
def test_the_first_releases_failures_at_a_limit_are_tried_again(store, as_stored):
    suite, _ = suite_of(store, numbered(1))
    run_suite(store, suite, "resiliparse")
    spoil(store, **as_stored)
    assert [run_suite(store, suite, "resiliparse").statuses for _ in range(2)] == [[["ok"]]] * 2
    assert attempts(store) == 2


def test_a_reused_failure_is_told_with_the_way_to_try_again(store):
    suite, _ = suite_of(store, numbered(2))
    given = Predictions("tool", "1", {"0": PARAGRAPHS[0]})
    first = run_suite(store, suite, REFUSING, "resiliparse", predictions=[given])
    assert reused_failures(store, first.run.id) is None

    both = (Contender.parse(REFUSING), Contender.of("resiliparse"))
    told = reused_failures(store, run_both(store, suite.id, *both).run.id)
    assert told.startswith("2 errors of Readability") and "--retry-failed" in told
    before = attempts(store)
    assert (
        reused_failures(store, run_both(store, suite.id, *both, retry_failed=True).run.id) is None
    )
    assert attempts(store) == before + 2


def test_a_sweep_is_made_again_only_for_its_failures(store):
    suite, _ = suite_of(store, numbered(1))
    plan = SweepPlan.parse(Contender.of("resiliparse"), ["main_content"])
    run_suite(store, suite, "resiliparse")
    spoil(store, seconds_allowed=30)
    failed = run_sweep(store, suite.id, plan)
    assert run_sweep(store, suite.id, plan) == failed
    outside = as_terminal(sweep_blocks(store, failed, Reveal.chosen(TEXT)))
    assert "error or a timeout" in outside and "--retry-failed" not in outside

    mended = run_sweep(store, suite.id, plan, retry_failed=True)
    assert [point["Errors"] for point in load_findings(store, mended).tables["Points"]] == [0, 0]
    assert run_sweep(store, suite.id, plan, retry_failed=True) == mended != failed
    assert run_sweep(store, suite.id, plan) == mended


def test_an_experiment_is_not_spoilt_for_good(store):
    first = run_experiment(store, EXPERIMENTS["justext-cliff"])
    spoil(store, seconds_allowed=30)
    second = run_experiment(store, EXPERIMENTS["justext-cliff"])
    assert second != first
    assert load_findings(store, second).facts["cliff"] == [150, 151]


@pytest.mark.parametrize(
    "command",
    [
        ["sweep", "-e", "readability", "-p", "maxElemsToParse=0,1"],
        ["tune", "-e", REFUSING, "-p", "charThreshold", "--trials", "1"],
    ],
)
def test_the_commands_say_so_each_time(tmp_path, capsys, command):
    command = [*command, "--db", str(tmp_path / "results.db")]

    def made(*more):
        assert main([*command, "--json", *more]) == 0
        printed = capsys.readouterr()
        assert "errors of Readability" in printed.err and HOW_TO_RETRY in printed.err
        found = json.loads(printed.out)
        return found.get("tuning") or found["sweeps"][0]["sweep"]

    assert made() == made() != made("--retry-failed")
    assert main(command) == 0
    assert HOW_TO_RETRY in " ".join(capsys.readouterr().out.split())
