import json
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import func, select, update

from sixway.analysis.sweeps import SweepPlan, list_sweeps, load_findings, records, run_sweep
from sixway.analysis.sweeps.curves import HOPELESS, NOT_HERE
from sixway.analysis.sweeps.findings import MISTAKES
from sixway.analysis.sweeps.records import Bench
from sixway.cli import main
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Document
from sixway.progress import Stopped
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.runtimes import Limits, Pool
from sixway.scoring.metrics import METRICS
from sixway.store.runs import list_runs
from sixway.store.schema import extractions, runs
from sixway.store.suites import create_suite, delete_suite
from sixway.store.sweeps import delete_sweeps, pages_of_suite
from sixway.suites.fixtures import clean_article, one_paragraph
from sixway.suites.importing import add_pages, built_in_suite
from sixway.suites.labels import set_kind_rules, set_labels
from sixway.views.sweep import sweep_json
from tests import sample_pages

JUSTEXT = Contender.of("justext")


def suite_of(store, *documents):
    suite = create_suite(store, "mine")
    add_pages(store, suite.id, documents)
    return suite.id


def stored_texts(store):
    with store.read() as db:
        return db.scalar(select(func.count()).select_from(extractions))


def sweep(store, suite_id, *axes, base=JUSTEXT, **options):
    return run_sweep(store, suite_id, SweepPlan.parse(base, axes), **options)


@pytest.mark.parametrize("length", [173, 288])
def test_the_cliff_follows_the_page(store, length):
    suite_id = suite_of(store, one_paragraph(length).document())
    found = load_findings(store, sweep(store, suite_id, "length_high=100:400:100"))
    recall = next(curve for curve in found.facts["curves"] if curve["metric"] == "recall")
    assert recall["cliff"] == {"low": length - 1, "high": length, "at_low": 1, "at_high": 0}
    assert found.tables["Cliffs on single pages"][0]["From"] == length
    assert stored_texts(store) == 5  # The four points and the start: bisection stores nothing.


def test_a_repeat_extracts_nothing_and_adds_no_run(store, monkeypatch):
    suite_id = built_in_suite(store, "study").id
    first = sweep(store, suite_id, "length_high=20:400:20")
    monkeypatch.setattr(Pool, "submit", lambda *_: pytest.fail("It extracted again."))
    assert sweep(store, suite_id, "length_high=20:400:20") == first
    assert [each.id for each in list_sweeps(store)] == [first]
    assert list_runs(store) == []


def test_new_labels_give_a_new_sweep_from_the_stored_texts(store):
    suite_id = suite_of(store, clean_article(300).document())
    first, texts = sweep(store, suite_id, "length_low"), stored_texts(store)
    set_kind_rules(store, suite_id, {"title": "article"})
    second = sweep(store, suite_id, "length_low")
    recovered = [load_findings(store, i).tables["Points"][0]["Recovered"] for i in (first, second)]
    assert recovered == ["1/1", "2/2"]
    assert stored_texts(store) == texts


def test_the_bench_gives_every_figure_as_a_run_does(store):
    html = sample_pages.article()
    documents = [
        *sample_pages.numbered(2),
        Document("text.html", html, reference=sample_pages.PARAGRAPHS[0]),
        Document("snippets.html", html + " ", wanted=("old crane",), unwanted=("Quay Press",)),
        Document("part.html", html + "  "),
        Document("blank.html", "<p></p>"),
        one_paragraph(90).document(),
    ]
    suite, added = sample_pages.suite_of(store, documents)
    set_labels(store, list(added.entry_ids)[4], {0: "b", 3: "a"})
    results, pages = (
        sample_pages.run_suite(store, suite, "justext", "readability"),
        pages_of_suite(store, suite.id),
    )
    assert [page.scored for page in pages] == [page.scored for page in results.pages]
    assert not pages[4].scored

    for each in results.contenders:
        for names in (METRICS, ["score"], ["word_f1"], ["recall"]):
            counts = Bench(store, pages, Limits(), names).counts(each.contender, range(len(pages)))
            for name in names:
                expected = results.by_page(name)[:, each.slot]
                np.testing.assert_allclose(METRICS[name].of(counts), expected, err_msg=name)


def test_a_page_is_given_up_only_after_three_parameters(store):
    suite_id = built_in_suite(store, "study").id

    def verdicts(*axes):
        found = sweep_json(store, sweep(store, suite_id, *axes))
        rows = found["tables"][MISTAKES]
        return {row["Page"]: row["Verdict"] for row in rows}, found["sentences"][-1]

    by_page, sentence = verdicts("length_high", "no_headings")
    assert HOPELESS not in by_page.values()
    assert "only length_high and no_headings varied" in sentence
    by_page, sentence = verdicts()
    assert (by_page["near-empty.html"], by_page["list-only.html"]) == (HOPELESS, "fixed")
    assert sentence.startswith("No setting fixes")
    assert "length_low at 10, 30, 50, 70 and 100" in sentence


def test_an_empty_answer_is_no_remedy_for_leaks(store):
    page = clean_article(1500).document()
    units = [replace(unit, label="boilerplate") for unit in page.declared]
    units[-1] = replace(units[-1], label="article")
    suite_id = suite_of(store, replace(page, declared=tuple(units)))
    found = sweep_json(store, sweep(store, suite_id, "length_high=200,9000"))
    assert found["tables"][MISTAKES][0]["Verdict"] == NOT_HERE
    assert any("leaks least answers only 0/1" in sentence for sentence in found["sentences"])


def test_pages_without_labels_get_no_quality_figures(store):
    suite_id = suite_of(store, Document("plain.html", one_paragraph(250).html))
    found = load_findings(store, sweep(store, suite_id, "length_high"))
    assert [chart.figure for chart in found.charts] == ["Share of units kept", "Answered"]


def test_the_precheck_is_drawn_where_it_moves(store):
    suite_id = suite_of(store, one_paragraph(240).document())
    found = load_findings(
        store, sweep(store, suite_id, "minScore", base=Contender.of("readability"))
    )
    shapes = {curve["metric"]: curve for curve in found.facts["curves"]}
    assert shapes["recall"]["shape"] == "flat"
    assert shapes["precheck"]["cliff"]["high"] == (240 - 140) ** 0.5


def test_errors_are_told_apart_from_losses(store):
    suite_id = suite_of(store, clean_article(300).document())
    found = sweep_json(
        store, sweep(store, suite_id, "maxElemsToParse=0,1", base=Contender.of("readability"))
    )
    assert [point["Errors"] for point in found["tables"]["Points"]] == [0, 1]
    assert any("error or a timeout" in sentence for sentence in found["sentences"])


def test_a_deleted_sweep_takes_only_the_texts_that_nothing_else_has(store):
    suite_id = suite_of(store, clean_article(300).document())
    comparison = create_run(store, suite_id, [JUSTEXT.with_params({"length_low": 10})])
    execute(store, comparison)
    ids = [sweep(store, suite_id, f"length_low={n},{n + 1}") for n in (10, 20, 30)]
    delete_sweeps(store, [ids[0], comparison])
    assert [each.id for each in list_sweeps(store)] == ids[:0:-1]
    assert stored_texts(store) == 1 + 1 + 2 + 2
    assert load_results(store, comparison).value("recall") == [1]
    delete_suite(store, suite_id)
    assert (list_sweeps(store), stored_texts(store)) == ([], 0)


def test_no_finding_is_deleted_for_its_age_or_for_their_number(store):
    def cancel(doing, share):
        if doing == "Finding cliffs":
            raise Stopped

    suite_id = suite_of(store, one_paragraph(173).document())
    ids = [sweep(store, suite_id, "no_headings", limits=Limits(30 + n)) for n in range(41)]
    with pytest.raises(Stopped):
        sweep(store, suite_id, "length_high=100,200", report=cancel)
    with store.write() as db:
        db.execute(update(runs).values(heartbeat=0))
    ids.append(sweep(store, suite_id, "length_low"))
    assert [each.id for each in list_sweeps(store)] == ids[::-1]
    assert len(list_runs(store, "sweep")) == len(ids)  # The one that found nothing has gone.


def test_a_finding_made_by_other_rules_is_not_returned(store, monkeypatch):
    suite_id = suite_of(store, clean_article(300).document())
    first = sweep(store, suite_id, "no_headings")
    monkeypatch.setattr(records, "_FINDINGS_VERSION", 0)
    assert sweep(store, suite_id, "no_headings") != first


def test_a_sample_is_the_same_each_time(store):
    suite_id = built_in_suite(store, "study").id
    small, large = (
        {
            page.name
            for page in load_results(store, sweep(store, suite_id, "no_headings", sample=n)).pages
        }
        for n in (3, 6)
    )
    assert (len(small), len(large)) == (3, 6)
    assert small < large
    with pytest.raises(UserError, match="no pages"):
        sweep(store, create_suite(store, "empty").id, "no_headings")


def test_the_command(tmp_path, capsys):
    db = ["--db", str(tmp_path / "results.db")]
    assert main(["sweep", "-e", "justext", "-p", "length_high=140,160", "--json", *db]) == 0
    (found,) = json.loads(capsys.readouterr().out)["sweeps"]
    assert [point["length_high"] for point in found["tables"]["Points"]] == [140, 160]
    assert main(["sweep", "--show", found["sweep"], *db]) == 0
    assert "longest-paragraph-151.html" in capsys.readouterr().out
    assert main(["sweep", "--list", *db]) == 0
    assert found["sweep"] in capsys.readouterr().out
    assert main(["sweep", "-e", "goose3", "-p", "parse_list", *db]) == 2
    assert "no parameter 'parse_list'" in capsys.readouterr().err
    assert main(["sweep", "--preset", "cliff", *db]) == 2
    assert "justext-cliff" in capsys.readouterr().err
