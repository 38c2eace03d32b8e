from dataclasses import replace

import pytest
from sqlalchemy import update

from sixway.analysis.sweeps import load_findings
from sixway.analysis.sweeps.experiments import EXPERIMENTS
from sixway.analysis.sweeps.lab import latest_results, run_experiment
from sixway.store import Store
from sixway.store.runs import list_runs
from sixway.store.schema import sweeps
from sixway.suites.fixtures import one_paragraph
from sixway.views.document import FIGURES, Reveal
from sixway.views.experiments import QUESTIONS
from sixway.views.sweep import points_of, sweep_json, sweep_parts
from sixway.views.terminal import as_terminal


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Store(str(tmp_path_factory.mktemp("experiments") / "results.db"))


def facts(store, name):
    return sweep_json(store, run_experiment(store, EXPERIMENTS[name]))["facts"]


def test_justexts_cliff_is_at_the_longest_paragraph(shared):
    found = facts(shared, "justext-cliff")
    assert (found["cliff"], found["longest_paragraph"]) == ([150, 151], 151)
    assert found["combinations"] == {"tried": 8, "helping": 0}


def test_another_page_gives_another_finding(store):
    moved = replace(EXPERIMENTS["justext-cliff"], pages=lambda: [one_paragraph(227)])
    found = sweep_json(store, run_experiment(store, moved))
    assert found["facts"]["cliff"] == [226, 227]
    assert "8 of the 8 combinations" in found["sentences"][-1]


def test_a_released_finding_keeps_its_own_sentences(store):
    sweep_id = run_experiment(store, EXPERIMENTS["justext-cliff"])
    released = load_findings(store, sweep_id).as_json()
    released |= {"sentences": ["A cliff, as it was told."], "facts": {"cliff": [150, 151]}}
    with store.write() as db:
        db.execute(update(sweeps).values(found=released))
    shown = sweep_parts(store, sweep_id, Reveal.chosen(FIGURES))
    assert shown.findings[-1].texts == released["sentences"]
    assert sweep_json(store, sweep_id) == {"sweep": sweep_id, **released}


def test_resiliparse_keeps_all_boilerplate_without_main_content(shared):
    assert facts(shared, "main-content")["leaked"]["False"] == "17/17"


def test_the_sibling_gate(shared):
    found = facts(shared, "sibling-gate")
    assert found["density_gate"] == [0.245, 0.25]
    assert (found["length_gate"], found["options_that_move_it"]) == ([80, 81], [])


def test_char_threshold_is_flat(shared):
    found = facts(shared, "char-threshold")
    assert (found["shape"], found["near_empty_leaks"]) == ("flat", 3)
    assert found["near_empty_edge"] == [29, 30]


def test_the_prechecks_false_negatives_and_what_fixes_each(shared):
    found = facts(shared, "precheck")
    fixes = found["false_negatives"]
    assert fixes["list-only.html"] == {"minContentLength": None, "minScore": None}
    assert fixes["short-paragraphs.html"] == {"minContentLength": 106, "minScore": None}
    assert fixes["one-paragraph-408.html"]["minScore"] == pytest.approx(268**0.5, abs=0.001)
    assert found["one_paragraph"] == [540, 541]


def test_twins(shared):
    found = facts(shared, "twins")
    assert "Readability" in found["malformed markup"]["no difference"]
    assert "Readability" in found["neutral markup"]["the footer now leaks"]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_has_charts_is_kept_and_stays_out_of_the_history(shared, name):
    first = run_experiment(shared, EXPERIMENTS[name])
    assert run_experiment(shared, EXPERIMENTS[name]) == first == latest_results(shared)[name].id
    parts, found = sweep_parts(shared, first, Reveal.chosen(FIGURES)), load_findings(shared, first)
    # Built-in pages are public, so an outsider is told the same.
    assert parts.findings[-1].texts == sweep_json(shared, first)["sentences"] != []
    assert found.sentences == [] and QUESTIONS[name].endswith("?")
    assert all(chart.as_json()["data"] for chart in parts.charts) and parts.charts
    assert " unit" not in as_terminal([*parts.findings, *parts.tables])
    titles = [point.title for point in points_of(first, found).values()]
    assert len(set(titles)) == len(titles) > 1
    assert list_runs(shared) == []
