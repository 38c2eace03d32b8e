from dataclasses import replace

import pytest

from sixway.analysis.estimates import estimates_for, labelling_order
from sixway.inputs import from_text
from sixway.runs.rescore import rescore
from sixway.runs.results import load_results
from sixway.runs.results.live import with_current_labels
from sixway.suites.labels import set_labels
from sixway.views.estimates import estimates_table
from tests.samples import PARAGRAPHS, numbered, run_pages

SPECS = "resiliparse:main_content=False", "trafilatura"


def label(store, results, places, labels=None):
    for page in (results.pages[place] for place in places):
        set_labels(store, page.entry_id, dict(enumerate(labels or page.suggested)))
    return with_current_labels(store, results)


def test_unlabelled_pages_are_ranked_and_marked_as_estimated(store):
    results = run_pages(store, numbered(3, False), *SPECS)
    found = estimates_for(store, results)
    assert list(found.ranking) == [1, 0] and not found.combined and not found.settled
    best = found.ranking[1]
    assert best.value == pytest.approx(results.counts["score_sum"][:, 1].mean())
    assert best.low < best.value <= best.high <= 1 and best.chance_best > 0.5
    assert "WCXB" in found.notes[0]
    assert all("Estimated" in c.title for c in estimates_table(results, found).columns[1:])


@pytest.mark.parametrize("store_location", ["sqlite", "postgres"], indirect=True)
def test_labels_in_order_overrule_the_model_and_a_rescored_run_agrees(store):
    results = run_pages(store, numbered(16, False), *SPECS)
    order = labelling_order(store, results)
    assert sorted(order) == list(range(16)) != order
    live = label(store, results, order[:12], "aaaaaaa")  # This user wants the menus too.
    found = estimates_for(store, live)
    assert (found.measured_pages, found.drawn_pages, found.accepted_pages) == (12, 12, 0)
    assert list(found.unlabelled) == [1, 0] and list(found.combined) == [0, 1]
    assert found.combined[0].value == pytest.approx(1, abs=0.005)
    assert found.settled and "resiliparse" in found.verdict
    saved = load_results(store, rescore(store, results.run))
    assert estimates_for(store, saved) == found
    assert labelling_order(store, saved) == labelling_order(store, live) == order
    assert estimates_for(store, label(store, results, order)) is None


def test_accepted_suggestions_are_told_apart(store):
    results = run_pages(store, numbered(30, False), *SPECS)
    found = estimates_for(store, label(store, results, labelling_order(store, results)[:10]))
    assert found.accepted_pages == 10 and not found.settled
    assert any("accepted unchanged" in note for note in found.notes)


def test_pages_that_came_with_a_reference_count_as_measured_but_not_as_drawn(store):
    documents = numbered(3, False)
    documents[0] = replace(documents[0], reference=PARAGRAPHS[0])
    results = run_pages(store, documents, *SPECS)
    found = estimates_for(store, results)
    assert (found.measured_pages, found.drawn_pages, found.unlabelled_pages) == (1, 0, 2)
    total = results.value("word_f1")[1] + 2 * found.unlabelled[1].value
    assert found.combined[1].value == pytest.approx(total / 3)


def test_where_there_are_no_estimates(store, study):
    assert estimates_for(*study) is None
    shells = run_pages(store, [from_text("app.html", "<div id=app></div>")], *SPECS)
    assert "no visible text" in estimates_for(store, shells).reason
