import io
from dataclasses import replace

import pytest

from sixway.analysis.standing import labelling_order, standing_of
from sixway.analysis.verdict import decide
from sixway.inputs import from_text, read_uploads
from sixway.runs.rescoring import rescore, with_current_labels
from sixway.runs.results import load_results
from sixway.store import Store
from sixway.suites.importing import export_suite
from sixway.suites.labels import set_labels
from sixway.views import estimates
from sixway.views.document import TEAM
from sixway.views.verdict import answer
from tests.sample_pages import PARAGRAPHS, article, numbered, run_pages

SPECS = "resiliparse:main_content=False", "trafilatura"


def label(store, results, places, labels=None):
    for page in (results.pages[place] for place in places):
        set_labels(store, page.entry_id, dict(enumerate(labels or page.suggested)))
    return with_current_labels(store, results)


def figures(verdict):
    return [(c.slot, c.score, c.interval, c.lost, c.leaked) for c in verdict.candidates]


def test_unlabelled_pages_are_ranked_and_marked_as_estimated(store):
    results = run_pages(store, numbered(5, False), *SPECS)
    verdict = decide(store, results)
    assert verdict.standing.estimated and not results.has("score")
    assert [each.slot for each in verdict.candidates] == [1, 0]
    assert verdict.pick.interval[0] < verdict.pick.score <= verdict.pick.interval[1] <= 1
    assert verdict.belief.chances[0] > 0.5 and not verdict.belief.settled
    assert "about" in answer(verdict, TEAM) and "corpora" in estimates.notes(verdict.standing)[0]


@pytest.mark.parametrize("store_location", ["sqlite", "postgres"], indirect=True)
def test_labels_in_order_overrule_the_model_and_a_rescored_run_agrees(store):
    results = run_pages(store, numbered(16, False), *SPECS)
    order = labelling_order(store, results)
    assert sorted(order) == list(range(16)) != order
    before = figures(decide(store, results))
    live = label(store, results, order[:12], "aaaaaaa")  # This user wants the menus too.
    verdict = decide(store, live)
    assert (verdict.belief.drawn, verdict.standing.model_alone.leader) == (12, 1)
    assert verdict.pick.slot == 0 and verdict.pick.score == pytest.approx(1, abs=0.005)
    assert "Settled" in estimates.status(verdict, TEAM)
    saved = load_results(store, rescore(store, results.run))
    assert figures(decide(store, saved)) == figures(verdict)
    assert labelling_order(store, saved) == labelling_order(store, live) == order
    assert not standing_of(store, label(store, results, order)).estimated
    standing_of.cache_clear()
    assert figures(decide(store, results)) == before  # Later clicks never reach a finished run.


def test_a_part_labelled_suite_has_the_same_estimates_in_another_store(store, tmp_path):
    run_pages(store, numbered(40, False)[30:], "resiliparse")  # So that the stores' ids differ.
    results = run_pages(store, numbered(24, False), *SPECS)
    order = labelling_order(store, results)
    here = decide(store, label(store, results, order[:11], "aaaaaab"))
    assert here.belief.corrected
    export_suite(store, results.run.suite_id, exported := io.BytesIO())
    other = Store(str(tmp_path / "other.db"))
    again = run_pages(other, read_uploads([("suite.zip", exported)]), *SPECS)
    there = decide(other, again)
    names = [results.pages[place].name for place in order]
    assert [again.pages[place].name for place in labelling_order(other, again)] == names
    assert there.belief.drawn == 11
    assert there.belief.chances == pytest.approx(here.belief.chances)
    assert there.belief.values == pytest.approx(here.belief.values)


def test_accepted_suggestions_are_told_apart(store):
    results = run_pages(store, numbered(30, False), *SPECS)
    standing = standing_of(store, label(store, results, labelling_order(store, results)[:10]))
    assert not standing.belief().settled
    assert any("On 10 pages the suggestions were accepted" in n for n in estimates.notes(standing))


def test_pages_that_came_with_a_reference_count_as_measured_but_not_as_drawn(store):
    documents = numbered(3, False)
    documents[0] = replace(documents[0], reference=PARAGRAPHS[0])
    results = run_pages(store, documents, *SPECS)
    standing = standing_of(store, results)
    assert (standing.belief().drawn, standing.belief().open_pages) == (0, 2)
    total = results.value("score")[1] + 2 * standing.model_alone.values[1]
    assert standing.figures("score").values[1] == pytest.approx(total / 3)


def test_where_there_are_no_estimates(store, study):
    assert not standing_of(*study).estimated
    shells = run_pages(store, [from_text("app.html", "<div id=app></div>")], *SPECS)
    assert decide(store, shells).pick is None
    assert "this page is no article" in answer(decide(store, shells), TEAM)
    blank = run_pages(store, [from_text("blank.html", "<p><img src=a.png></p>")], *SPECS)
    assert "no visible text" in answer(decide(store, blank), TEAM)


def test_a_page_is_measured_once_its_labelling_is_done(store):
    footer = "<footer>" + "<p>Terms of use, and what a shame they are.</p>" * 9
    marks = {"<article": '<article data-unit="article"', "<nav": '<nav data-unit="boilerplate"'}
    html = [article([*PARAGRAPHS, f"Item {n}"]).replace("<footer>", footer) for n in range(5)]
    html[3] = html[3].replace("<article", marks["<article"])
    html[4] = html[4].replace("<article", marks["<article"]).replace("<nav", marks["<nav"])
    results = run_pages(store, [from_text(f"{n}.html", h) for n, h in enumerate(html)], *SPECS)
    label(store, results, [0], "bbaa")
    label(store, results, [1], "bb.aaaa" + "b" * 10)
    live = label(store, results, [2], "..aaaaa" + "." * 10)
    # With only its article named, nothing on a page could count as a leak.
    assert [page.measured for page in live.pages] == [False, True, True, False, True]
    assert live.by_page("leaked")[2].tolist() == [0, 0]
