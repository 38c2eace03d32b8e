from dataclasses import replace

import pytest
from sqlalchemy import update

from sixway.analysis.sweeps import Plan, run_sweep
from sixway.cli import main
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import from_text, read_paths
from sixway.paths import FIXTURES
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.store.schema import extractions
from sixway.views.headline import headline_table, signature
from sixway.views.markup import to_html, to_markdown
from sixway.views.offline import report_file
from sixway.views.report import Contents
from tests.samples import PARAGRAPHS, article, numbered, run_pages, run_suite, suite_of


def test_names_and_text_stay_out_unless_included_and_errors_always(store):
    pages = [
        from_text(f"merger-{n}.html", article([*PARAGRAPHS, f"Item {n}."], True)) for n in range(2)
    ]
    suite, _ = suite_of(store, pages, "merger-0.html and 1 more")
    sweep = run_sweep(store, suite.id, Plan.parse(Contender.of("justext"), ["length_high"]))
    run_id = create_run(store, suite.id, [Contender.of("resiliparse"), Contender.of("goose3")])
    execute(store, run_id)
    with store.write() as db:
        db.execute(update(extractions).values(status="error", error="Oops: Bad tag near 'quoted'"))
    results = load_results(store, run_id)
    for reveals, present in (
        ("figures", []),
        ("names", ["merger-1"]),
        ("text", ["merger-1", "harbour board"]),
    ):
        html = report_file(store, results, Contents(reveals=reveals, sweeps=(sweep,)))
        assert [w for w in ("merger-1", "harbour board", "Bad tag near") if w in html] == present
        assert "merger-0.html and" not in html
        assert "length_high" in html and "2 errors" in html


def test_a_sweep_of_another_suite_names_none_of_its_pages(store):
    pages = [replace(d, name=f"merger-{d.name}") for d in read_paths([FIXTURES / "study"])]
    swept, _ = suite_of(store, pages, "merger")
    sweep = run_sweep(store, swept.id, Plan.parse(Contender.of("justext"), ["length_high"]))
    results = run_pages(store, numbered(1), "resiliparse")
    assert "merger-" in report_file(store, results, Contents(reveals="names", sweeps=(sweep,)))
    html = report_file(store, results, Contents(sweeps=(sweep,)))
    assert "merger" not in html
    assert "Another page" in html and "length_high=" in html


def test_a_run_without_labels_has_a_report_that_claims_no_accuracy(store):
    results = run_pages(store, numbered(3, marked=False), "resiliparse", "justext")
    html = report_file(store, results, Contents())
    assert "no accuracy is measured" in html
    assert "estimates, not measurements" in html and "Overall, by estimate" in html
    assert to_html(headline_table(results), "figures") in html


def test_cost_must_have_been_measured(store):
    results = run_suite(store, suite_of(store, numbered(1))[0], "resiliparse")
    with pytest.raises(UserError, match="No cost has been measured"):
        report_file(store, results, Contents(cost=True))


def test_the_command(study, tmp_path, capsys, monkeypatch):
    store, results = study
    monkeypatch.chdir(tmp_path)
    report = ["report", "--db", store.url.database]
    assert main(report) == 0
    html = (tmp_path / capsys.readouterr().out.strip()).read_text(encoding="utf-8")
    assert to_html(headline_table(results), "figures") in html
    assert main([*report, "-o", "table.md", "--title", "*Ours*"]) == 0
    markdown = (tmp_path / "table.md").read_text(encoding="utf-8")
    assert markdown.startswith("### \\*Ours\\*\n\n")
    assert to_markdown(headline_table(results)) in markdown
    assert signature(results) in markdown
    for mistake in (["nosuchrun"], ["--sweep", "none"], ["-o", "no/folder.html"]):
        assert main([*report, *mistake]) == 2
