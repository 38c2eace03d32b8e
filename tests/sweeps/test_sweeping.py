import json
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from sixway.analysis.sweeps import (
    Plan,
    list_sweeps,
    load_findings,
    records,
    run_sweep,
    sweep_report,
)
from sixway.analysis.sweeps.bench import Bench
from sixway.analysis.sweeps.remedies import HOPELESS, NOT_HERE, TABLE
from sixway.cli import main
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Document
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.runtimes import Limits, Pool
from sixway.scoring.unit_counts import UNIT_COUNTS
from sixway.store.runs import list_runs
from sixway.store.schema import extractions
from sixway.store.suites import create_suite, delete_suite
from sixway.suites.fixtures import clean_article, one_paragraph
from sixway.suites.importer import add_pages
from sixway.suites.labels import set_kind_rules
from sixway.suites.mirrors import built_in_suite

JUSTEXT = Contender.of("justext")


def suite_of(store, *documents):
    suite = create_suite(store, "mine")
    add_pages(store, suite.id, documents)
    return suite.id


def stored_texts(store):
    with store.read() as db:
        return db.scalar(select(func.count()).select_from(extractions))


def sweep(store, suite_id, *axes, base=JUSTEXT, **options):
    return run_sweep(store, suite_id, Plan.parse(base, axes), **options)


@pytest.mark.parametrize("length", [173, 288])
def test_the_cliff_follows_the_page(store, length):
    suite_id = suite_of(store, one_paragraph(length).document())
    found = load_findings(store, sweep(store, suite_id, "length_high=100:400:100"))
    recall = found.facts["curves"][0]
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


def test_the_bench_counts_as_a_run_does(study):
    store, results = study
    slot = next(c.slot for c in results.contenders if c.extractor == "justext")
    counts = Bench(store, results.pages, Limits()).counts(JUSTEXT, range(len(results.pages)))
    for name in (*UNIT_COUNTS, "answered", "mixed", "scored_letters"):
        assert counts[name].tolist() == results.counts[name][:, slot].tolist()


def test_a_page_is_given_up_only_after_three_parameters(store):
    suite_id = built_in_suite(store, "study").id

    def verdicts(*axes):
        found = load_findings(store, sweep(store, suite_id, *axes))
        return {row["Page"]: row["Verdict"] for row in found.tables[TABLE]}, found.sentences[-1]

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
    found = load_findings(store, sweep(store, suite_id, "length_high=200,9000"))
    assert found.tables[TABLE][0]["Verdict"] == NOT_HERE
    assert any("leaks least answers only 0/1" in sentence for sentence in found.sentences)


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
    found = load_findings(
        store, sweep(store, suite_id, "maxElemsToParse=0,1", base=Contender.of("readability"))
    )
    assert [point["Errors"] for point in found.tables["Points"]] == [0, 1]
    assert any("error or a timeout" in sentence for sentence in found.sentences)


def test_old_sweeps_go_with_the_texts_that_only_they_had(store, monkeypatch):
    monkeypatch.setattr(records, "KEPT_OF_EACH", 2)
    suite_id = suite_of(store, clean_article(300).document())
    comparison = create_run(store, suite_id, [JUSTEXT.with_params({"length_low": 10})])
    execute(store, comparison)
    ids = [sweep(store, suite_id, f"length_low={n},{n + 1}") for n in (10, 20, 30)]
    assert [each.id for each in list_sweeps(store)] == ids[:0:-1]
    assert stored_texts(store) == 1 + 1 + 2 + 2
    assert load_results(store, comparison).value("recall") == [1]
    delete_suite(store, suite_id)
    assert (list_sweeps(store), stored_texts(store)) == ([], 0)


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


@pytest.mark.parametrize(
    ("axes", "trace"),
    [(["length_high"], "scatter"), (["length_high", "max_good_distance"], "heatmap"), ([], "bar")],
)
def test_a_report_has_figures_and_no_page_text(store, axes, trace):
    page = one_paragraph(250)
    report = sweep_report(store, sweep(store, suite_of(store, page.document()), *axes))
    assert not report.sweep.built_in
    assert {figure.data[0].type for figure in report.figures} == {trace}
    assert report.frames["Points"]["Article recall"].tolist() == [
        row["Article recall"] for row in report.findings.tables["Points"]
    ]
    everything = repr((report.findings, report.tables, [f.to_json() for f in report.figures]))
    assert page.units[-1].sentinel not in everything


def test_a_value_stays_text_in_a_chart(store):
    suite_id = suite_of(store, clean_article(300).document())
    axis = 'skip_elements=none;<a href="x">y</a>'
    report = sweep_report(store, sweep(store, suite_id, axis, base=Contender.of("resiliparse")))
    bars = report.figures[0].data[0]
    assert bars.y[1].startswith("&lt;a href")
    assert "<a" not in bars.hovertext[1]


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
