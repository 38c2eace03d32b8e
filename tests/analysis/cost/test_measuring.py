import json
import os
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from sqlalchemy import func, select

from sixway.analysis.cost import TimingPlan, latest_costs, measure, measure_if_missing, timing
from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.plan import select_pages
from sixway.analysis.cost.speed import latest_timing
from sixway.cli import main
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Document
from sixway.runtimes import Limits
from sixway.runtimes.environments import make_venv
from sixway.store.schema import timing_samples
from sixway.store.suites import create_suite, delete_suite
from sixway.suites.importing import add_pages
from sixway.views.cost import cost_json
from tests.analysis.cost.document_text import said, timed_processes
from tests.extractors.language_pages import page_in

QUICK = TimingPlan(repeats=2, patience=0)
JUSTEXT = Contender.of("justext")


def test_bad_pages_cost_only_themselves(store, suite_of, seventh, no_registry):
    suite = suite_of(["hang", "crash", "raise", "nothing", *["fine"] * 5])
    measure(store, suite.id, [seventh], replace(QUICK, limits=Limits(2)), footprint=False)
    (row,) = cost_json(store)["timing"]["contenders"]
    assert (row["failed_pages"], row["empty_pages"], row["repeats"]) == (3, 1, 2)
    for repeat in row["raw"]:
        statuses = sorted(sample["status"] for sample in repeat["samples"])
        assert statuses == ["empty", "error", "error", *["ok"] * 5, "timeout"]
    assert row["slowest_ms"] >= 2000 and row["slowest_failed"]
    assert "Seventh failed on 3 pages" in said(store)
    assert "Sixway's own copy was timed" in said(store)

    delete_suite(store, suite.id)
    with store.read() as db:
        assert db.scalar(select(func.count()).select_from(timing_samples)) == 0
    assert latest_costs(store) == {}


def test_a_page_without_its_add_on_is_nobodys_failure(store, suite_of, no_registry):
    suite = suite_of(["fine"] * 2)
    add_pages(store, suite.id, [page_in("ja")])
    measure(store, suite.id, [Contender.of("goose3")], QUICK, footprint=False)
    timing = latest_timing(store)
    assert (len(timing.page_ids), timing.speeds[0].failed_pages) == (2, 0)
    assert "Not measured, and in nobody's time: 1 page" in said(store)


@pytest.mark.registry
def test_a_page_is_timed_with_its_add_on(store, suite_of):
    suite = suite_of([])
    add_pages(store, suite.id, [page_in("ja")])
    measure(store, suite.id, [Contender.of("goose3")], QUICK, footprint=False)
    assert latest_timing(store).speeds[0].page_statuses == ["ok"]


def test_a_fatal_warm_up_page_is_left_out(store, suite_of, seventh, no_registry):
    suite = suite_of(["crash", "crash", "fine"])
    plans = (replace(QUICK, pages=1, seed=seed) for seed in range(99))
    plan = next(p for p in plans if b"fine" in select_pages(store, suite.id, p).timed[0].read())
    measure(store, suite.id, [seventh], plan, footprint=False)
    assert latest_timing(store).speeds[0].page_statuses == ["ok"]


def test_contenders_take_turns_one_at_a_time(store, suite_of, seventh, no_registry):
    turns, most, shares = [], 0, []

    def watch(doing, share):
        nonlocal most
        most = max(most, len(timed_processes()))
        shares.append(share)
        if doing.startswith("Timing") and doing not in turns:
            turns.append(doing)

    measure(store, suite_of("abc").id, [seventh, JUSTEXT], QUICK, False, watch)
    assert [turn[-6:] for turn in turns] == ["1 of 2", "1 of 2", "2 of 2", "2 of 2"]
    assert most == 1
    assert shares == sorted(shares) and shares[-1] == 1


def test_a_run_is_waited_for_and_a_turn_that_it_spoils_is_taken_again(
    store, suite_of, seventh, no_registry, monkeypatch
):
    pool, told = SimpleNamespace(busy=True), []
    monkeypatch.setattr(timing, "shared_pool", lambda: pool)

    def come_and_go(doing, share):
        told.append(doing)
        first_timing = doing.startswith("Timing") and told.count(doing) <= 3
        pool.busy = not doing.startswith("Waiting") and (pool.busy or first_timing)

    measure(store, suite_of("abc").id, [seventh], replace(QUICK, repeats=1), False, come_and_go)
    assert told.count("Waiting for a run to finish") == 2
    assert [repeat.during_run for repeat in latest_timing(store).speeds[0].subject.repeats] == [
        False
    ]


def test_another_programs_work_is_seen():
    meter = timing.Meter()
    spin = "import time\nwhile time.process_time() < 0.4: pass"
    subprocess.run([sys.executable, "-c", spin], check=True)
    assert meter.other_cores() > meter.other_cores(own_seconds=0.3) >= 0
    assert timing.is_busy(0.9, cores=2) and not timing.is_busy(0.9, cores=16)


def test_the_sample_is_seeded_and_apart_from_the_warm_up(store, suite_of):
    suite = suite_of(range(30))

    def drawn(seed):
        selection = select_pages(store, suite.id, TimingPlan(pages=8, seed=seed))
        others = [selection.first, *selection.languages, *selection.warm_up]
        timed = [page.read() for page in selection.timed]
        assert len(set(timed)) == 8 and not set(timed) & {page.read() for page in others}
        return timed

    assert drawn(1) == drawn(1) != drawn(2)
    with pytest.raises(UserError, match="no pages"):
        select_pages(store, create_suite(store, "empty").id, QUICK)


@pytest.mark.registry
def test_a_footprint_is_real_and_outlasts_the_registry(store, tmp_path, request):
    measure(store, None, [JUSTEXT])
    (found,) = latest_footprints(store).values()
    make_venv(tmp_path / "again", JUSTEXT.requirements(), bytecode=False)
    files = [path for path in (tmp_path / "again").rglob("*") if not path.is_symlink()]
    counted = sum(path.stat().st_size for path in files if path.is_file())
    assert found.contents.size == pytest.approx(counted, rel=0.01)
    assert sum(p.size for p in found.contents.packages) == pytest.approx(counted, rel=0.01)
    assert [package.name.lower() for package in found.contents.packages] == ["lxml", "justext"]
    assert "BSD" in found.contents.licence and found.contents.bytecode_size > 0

    request.getfixturevalue("no_registry")
    measure(store, None, [JUSTEXT])
    assert latest_costs(store)["justext", JUSTEXT.version].size_mb == found.contents.size / 2**20
    assert "are kept" in said(store) and "registry" in said(store)


@pytest.mark.registry
def test_language_extras_are_installed_only_for_pages_that_need_them(store):
    for language, installed in (("en", "alone"), ("ar", "alone, with language extras")):
        suite, text = create_suite(store, language), {"en": "The river.", "ar": "ماء النهر. "}
        html = f'<html lang="{language}"><p>{text[language] * 30}</p></html>'
        add_pages(store, suite.id, [Document("page.html", html)])
        measure(store, suite.id, [Contender.of("newspaper4k")], replace(QUICK, repeats=1), False)
        (speed,) = latest_timing(store, suite.id).speeds
        assert (speed.subject.installed, speed.failed_pages) == (installed, 0)


def test_the_first_measurement_does_only_what_is_missing(store, no_registry, monkeypatch):
    monkeypatch.setattr("sixway.analysis.cost.measurement.default_contenders", lambda: [JUSTEXT])
    monkeypatch.setattr("sixway.analysis.cost.measurement.FIRST_PLAN", QUICK)
    assert measure_if_missing(store)
    first = latest_timing(store).ids
    (cost,) = latest_costs(store).values()
    assert cost.size_mb is None and cost.median_ms > 0 and cost.tiny_pages
    assert "could not be installed" in said(store) and "understate" in said(store)
    assert measure_if_missing(store)  # The footprint is tried again.
    assert latest_timing(store).ids == first


def test_the_command(tmp_path, capsys, no_registry):
    common = ["cost", "--db", str(tmp_path / "cost.db")]
    assert main([*common, "--stored"]) == 2
    assert main([*common, "-e", "justext", "--only", "footprint"]) == 1
    assert "could not be installed" in capsys.readouterr().out

    asked = ["-e", "justext:length_high=150", "--pages", "4", "--repeats", "2", "--wait", "0.1"]
    assert main([*common, *asked, "--only", "timing", "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)["timing"]["contenders"]
    assert row["params"] == {"length_high": 150}
    assert [len(repeat["samples"]) for repeat in row["raw"]] == [4, 4]
    assert main([*common, "--stored"]) == 0
    assert "4 of the 22 pages" in " ".join(capsys.readouterr().out.split())

    for mistake in (
        ["--pages", "0"],
        ["--repeats", "999"],
        ["-e", "justext==99.0"],
        ["--seed", "-1"],
    ):
        assert main([*common, *mistake]) == 2
        assert capsys.readouterr().err.count("sixway:") == 1


def test_reading_costs_imports_nothing_heavy():
    heavy = "{'pandas', 'plotly', 'streamlit'}"
    script = f"import sys, sixway.analysis.cost, sixway.cli.cost; print({heavy} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", script], env=os.environ) == b"set()\n"
