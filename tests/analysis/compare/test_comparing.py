import json
from dataclasses import replace

import numpy as np
import pytest

from sixway.analysis.compare import Side, compare, difference, unit_changes
from sixway.analysis.compare.gate import Thresholds, judge
from sixway.analysis.compare.sides import pair_up, sides_named, sides_of
from sixway.cli import main
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.scoring.metrics import METRICS
from sixway.store.suites import create_suite
from sixway.suites.fixtures import clean_article, one_paragraph
from sixway.suites.importing import add_pages
from sixway.views.compare import comparison_cautions, in_words


def run_of(store, documents, *specs):
    suite = create_suite(store, "pages")
    add_pages(store, suite.id, documents)
    run_id = create_run(store, suite.id, [Contender.parse(spec) for spec in specs])
    execute(store, run_id)
    return load_results(store, run_id)


def changes_between(study, before, after):
    store, results = study
    slots = {contender.extractor: contender.slot for contender in results.contenders}
    return unit_changes(store, compare(Side(results, slots[before]), Side(results, slots[after])))


def test_changed_units_add_up_to_the_change_in_the_figures(study):
    changes = changes_between(study, "resiliparse", "justext")
    totals, counts = changes.totals, changes.comparison.paired.totals
    assert totals["newly recovered"] - totals["newly lost"] == np.diff(counts["recovered_units"])
    assert totals["newly leaked"] - totals["no longer leaked"] == np.diff(counts["leaked_units"])
    units = changes.units(study[0])
    assert len(units) == sum(totals.values())
    assert (units[0].change, units[0].page) == ("newly lost", "short-paragraphs.html")
    assert changes.units(study[0], 5, skip=8) == units[8:13]
    assert "short-paragraphs.html" in changes.newly_failing


def test_the_interval_is_the_one_that_the_headline_gives(study):
    changes = changes_between(study, "readability", "justext")
    before, after = changes.comparison.before.slot, changes.comparison.after.slot
    recall = changes.comparison.difference("recall")
    assert recall.interval == pytest.approx(study[1].figures("recall").difference(after, before))
    assert in_words(recall) == "worse"


def test_pages_of_one_site_widen_the_interval():
    after = np.repeat([1, 0, 1, 0, 1, 0], 20)
    answered = np.column_stack([1 - after, after]).astype(float)
    counts = {"answered": answered, "pages": np.ones_like(answered)}
    by_page = difference(METRICS["answered"], counts)
    by_site = difference(METRICS["answered"], counts, np.arange(120) // 20)
    assert by_site.change == by_page.change == 0
    assert np.ptp(by_site.interval) > 2 * np.ptp(by_page.interval)


def test_pages_are_matched_by_content_and_the_rest_are_named(store):
    same, relabelled, old, new = (clean_article(n).document() for n in (300, 310, 320, 330))
    other_labels = tuple(replace(unit, label="boilerplate") for unit in relabelled.declared)
    first = run_of(store, [old, same, relabelled], "justext")
    second = run_of(
        store,
        [replace(relabelled, declared=other_labels), new, replace(same, name="renamed.html")],
        "justext",
    )
    comparison = compare(Side(first, 0), Side(second, 0))
    assert [page.name for page in comparison.paired.pages] == ["renamed.html"]
    assert list(comparison.left_out.values()) == [[old.name], [new.name], [relabelled.name]]
    cautions = comparison_cautions(comparison)
    assert all(any(p.name in text for text in cautions) for p in (old, new, relabelled))
    changes = unit_changes(store, comparison)
    assert judge(store, changes, Thresholds()).regressions == []
    assert len(judge(store, changes, Thresholds(same_pages=True)).regressions) == 3
    with pytest.raises(UserError, match="share no page"):
        compare(Side(first, 0), Side(run_of(store, [new], "justext"), 0))


def test_thresholds(study):
    changes = changes_between(study, "readability", "trafilatura")  # It loses one unit of 74.

    def fails(**thresholds):
        return bool(judge(study[0], changes, Thresholds(**thresholds)).regressions)

    assert fails()
    assert not fails(max_drop=0.02)
    assert not fails(significant=True)
    assert not fails(metrics=("leak_rate",))
    assert fails(max_drop=1, max_lost=0)
    assert not fails(max_drop=1, max_lost=1)
    assert fails(max_drop=1, max_leaked=0)
    for bad in ({"metrics": ("word_f1",)}, {"metrics": ("f2",)}, {"max_drop": float("nan")}):
        with pytest.raises(UserError):
            fails(**bad)


def test_contenders_are_paired_with_their_counterparts(store):
    pages = [one_paragraph(150).document()]
    first = run_of(store, pages, "resiliparse", "justext", "justext:length_low=5")
    second = run_of(store, pages, "justext:length_high=100", "justext:length_low=5")
    pairs, alone = pair_up(sides_of(first), sides_of(second))
    assert [(old.slot, new.slot) for old, new in pairs] == [(1, 0), (2, 1)]
    assert alone == [Side(first, 0)]
    for name, slot in (("justext", 1), ("justext:length_low=5", 2), ("1", 0)):
        assert sides_named(store, f"{first.run.id}/{name}") == [Side(first, slot)]
    with pytest.raises(UserError, match="not one contender"):
        sides_named(store, f"{second.run.id}/justext")


def test_the_command_fails_on_a_regression_only(tmp_path, capsys):
    db, loose = ["--db", str(tmp_path / "results.db")], "justext:length_high=150"
    assert main(["diff", "justext", loose, *db]) == 0
    assert capsys.readouterr().out.endswith("No regression.\n")
    assert main(["diff", loose, "justext", "--json", *db]) == 1
    (found,) = json.loads(capsys.readouterr().out)["comparisons"]
    assert found["unit_totals"]["newly lost"] == 3
    assert found["figures"]["recall"]["change"] == pytest.approx(-3 / 74)
    assert found["newly_failing"] == ["longest-paragraph-151.html"]
    run_id = found["before"]["run"]
    assert main(["diff", f"{run_id}/1", f"{run_id}/2", *db]) == 1
    assert "Regression: Article recall is worse" in capsys.readouterr().out
    assert main(["diff", run_id, run_id, *db]) == 0
    for mistake in ([run_id, "justext"], ["0123456789", run_id], ["justext", "justext"]):
        assert main(["diff", *mistake, *db]) == 2
