import subprocess
import sys
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from sixway.analysis.standing import standing_of
from sixway.extractors import EXTRACTORS, Contender
from sixway.inputs import from_text
from sixway.model import annotate
from sixway.model import annotator as annotating
from sixway.progress import Stopped
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.rescoring import rescore
from sixway.runs.results import load_results
from sixway.store.runs import delete_run
from sixway.store.schema import run_suggestions, suggestions
from sixway.store.suites import delete_suite
from sixway.suites.labels import set_kind_rules, set_labels
from sixway.views.estimates import notes
from sixway.views.headline import scope
from tests.sample_pages import article, numbered, run_pages, run_suite, suite_of

on_both_databases = pytest.mark.parametrize("store_location", ["sqlite", "postgres"], indirect=True)


def count(store, table):
    with store.read() as db:
        return db.scalar(select(func.count()).select_from(table))


def guessed(store, results):
    return standing_of(store, results).results


def variants(store):
    with store.read() as db:
        stored = db.scalars(select(suggestions.c.variant).order_by(suggestions.c.id))
        return [variant.split()[0] for variant in stored]


def test_all_pages_of_a_mixed_run_get_suggestions_but_no_measured_figure_changes(store):
    results = run_pages(store, [*numbered(2, False), numbered(3)[2]], *EXTRACTORS)
    assert [page.suggested[3:] for page in results.pages] == ["aaab"] * 3
    assert guessed(store, results).counts["estimated"][:, 0].tolist() == [1, 1, 0]
    assert results.counts["labelled"][:, 0].tolist() == [0, 0, 1]
    assert not results.has("word_f1")


def test_a_labelled_run_loads_no_model(store, store_location):
    run = run_pages(store, numbered(2), "resiliparse").run
    code = (
        "import sys; from sixway.store import Store; from sixway.model import annotate;"
        "annotate(Store(sys.argv[1]), sys.argv[2], print);"
        "sys.exit('sixway.model.classifier' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, store_location, run.id]).returncode == 0
    assert count(store, suggestions) == 0


def test_the_extractors_are_consulted_only_when_all_six_ran_at_their_defaults(store):
    suite, _ = suite_of(store, numbered(1, False))
    names = list(EXTRACTORS)
    usual = run_suite(store, suite, *names)
    shuffled = run_suite(store, suite, "justext:length_high=150", *names[::-1])
    changed = run_suite(store, suite, *names[:-1], "justext:length_high=150")
    assert variants(store) == ["with_six", "with_six", "page_only"]
    ours, theirs = (guessed(store, r).counts["score_sum"][0] for r in (usual, shuffled))
    assert theirs[:0:-1] == pytest.approx(ours)
    assert "output of jusText (length_high=150)." in notes(standing_of(store, shuffled))[-1]
    assert "from the page alone" in notes(standing_of(store, changed))[1]


@on_both_databases
def test_running_again_and_rescoring_use_the_stored_work(store, monkeypatch):
    suite, added = suite_of(store, numbered(3, False))
    first = run_suite(store, suite, "resiliparse", "justext")
    monkeypatch.delattr(annotating, "outline_of")
    set_labels(store, next(iter(added.entry_ids)), dict(enumerate("bbaaaab")))
    again = run_suite(store, suite, "resiliparse", "justext")
    for later in again, load_results(store, rescore(store, first.run)):
        assert [p.suggested for p in later.pages] == [p.suggested for p in first.pages]
        scores = [guessed(store, each).by_page("score")[1:].tolist() for each in (first, later)]
        assert scores[0] == scores[1]


def test_it_goes_on_after_being_stopped(store, monkeypatch):
    monkeypatch.setattr(annotating, "_PAGES_AT_ONCE", 2)
    suite, _ = suite_of(store, numbered(5, False))
    run_id = create_run(store, suite.id, [Contender.of("resiliparse")], purpose="trial")
    execute(store, run_id)

    def stop_half_way():
        if count(store, run_suggestions):
            raise Stopped

    with pytest.raises(Stopped):
        annotate(store, run_id, stop_half_way)
    assert count(store, run_suggestions) == 2
    annotate(store, run_id, lambda: None)
    assert (count(store, run_suggestions), count(store, suggestions)) == (5, 5)
    assert guessed(store, load_results(store, run_id)).counts["estimated"].all()


def test_empty_and_huge_pages_are_left_out_and_said_to_be(store, monkeypatch):
    monkeypatch.setattr(annotating, "MAX_UNITS", 10)
    odd = [from_text("blank.html", "<img src=a.png>"), from_text("long.html", "<p>so" * 11)]
    results = run_pages(store, [*odd, *numbered(1, False)], "resiliparse")
    assert guessed(store, results).counts["estimated"][:, 0].tolist() == [0, 0, 1]
    assert "too few labels: 2 pages" in scope(guessed(store, results))


@on_both_databases
def test_suggestions_go_with_their_pages(store):
    run = run_pages(store, numbered(2, False), "resiliparse").run
    delete_run(store, run.id)
    assert (count(store, run_suggestions), count(store, suggestions)) == (0, 2)
    delete_suite(store, run.suite_id)
    assert count(store, suggestions) == 0


@on_both_databases
def test_a_page_is_measured_by_a_reference_or_by_nearly_full_labels(store):
    comments = f'<div class="comments">{"What a shame. " * 40}</div></body>'
    documents = numbered(4, False)
    documents[2] = replace(documents[2], reference="The harbour board met")
    documents[3] = from_text("3.html", article().replace("</body>", comments))
    suite, added = suite_of(store, documents)
    ids = list(added.entry_ids)
    set_labels(store, ids[0], {3: "a"})
    for entry in ids[1], ids[3]:
        set_labels(store, entry, dict(enumerate("bb.aaab")))

    def mask():
        return [page.measured for page in run_suite(store, suite, "resiliparse").pages]

    assert mask() == [False, True, True, False]
    set_kind_rules(store, suite.id, {"comment": "unscored"})
    assert mask() == [False, True, True, True]
