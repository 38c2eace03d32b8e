import re
from dataclasses import replace

import pytest
import zstandard
from sqlalchemy import update

from sixway.analysis.sweeps import SweepPlan, run_sweep
from sixway.analysis.sweeps.lab import study_pages
from sixway.analysis.verdict import Priorities, decide
from sixway.cli import main
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import from_text, read_paths
from sixway.paths import FIXTURES
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.store.schema import extractions
from sixway.store.suites import entry_ids
from sixway.views.document import Report, Reveal, pack, unpack
from sixway.views.headline import signature
from sixway.views.html import blocks_html
from sixway.views.markdown import as_markdown
from sixway.views.report import Contents, build_report, report_file
from sixway.views.sweep import sweep_blocks
from sixway.views.verdict import ranking
from tests.sample_pages import PARAGRAPHS, article, numbered, run_pages, run_suite, suite_of


def test_names_and_text_stay_out_unless_included_and_errors_always(store):
    pages = [
        from_text(f"merger-{n}.html", article([*PARAGRAPHS, f"Item {n}."], True)) for n in range(2)
    ]
    suite, _ = suite_of(store, pages, "merger-0.html and 1 more")
    sweep = run_sweep(store, suite.id, SweepPlan.parse(Contender.of("justext"), ["length_high"]))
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
    sweep = run_sweep(store, swept.id, SweepPlan.parse(Contender.of("justext"), ["length_high"]))
    results = run_pages(store, numbered(1), "resiliparse")
    for reveals in ("figures", "names", "text"):
        html = report_file(store, results, Contents(reveals=reveals, sweeps=(sweep,)))
        assert "merger" not in html
        assert "Another page" in html and "length_high=" in html


def test_a_sweep_names_only_the_pages_that_are_in_the_run(store):
    names = ("list-only", "near-empty")
    suite, _ = suite_of(store, [page.document() for page in study_pages(*names)])
    sweep = run_sweep(
        store, suite.id, SweepPlan.parse(Contender.of("justext"), ["length_high=100,200"])
    )
    results = run_suite(store, suite, "resiliparse", entry_ids=entry_ids(store, suite.id)[:1])
    blocks = sweep_blocks(store, sweep, Reveal.chosen("names"), results)
    shown = repr(unpack(pack(Report("", "", "", blocks))))
    assert [name for name in names if name in shown] == ["list-only"]


def summary(store, results, **contents):
    report = unpack(pack(build_report(store, results, Contents(**contents))))
    return as_markdown(report.sections[0].blocks)


def test_estimates_are_called_so_and_no_instruction_for_the_team_appears(store):
    results = run_pages(store, numbered(12, marked=False), "resiliparse", "justext")
    contents = Contents(reveals="text", priorities=Priorities(max_ms=5))
    assert "These are estimates: on 12 pages, a model guessed" in summary(store, results)
    report = build_report(store, results, contents)
    assert b"breakdown?" not in zstandard.decompress(pack(report))
    words = as_markdown(block for section in report.sections for block in section.blocks)
    assert re.findall(r"Label \d|Go on labelling|Click|screen|command|Rescore", words) == []


def test_the_summary_has_a_real_example_of_each_mistake_only_where_text_may_be_shown(store):
    results = run_pages(store, numbered(2), "resiliparse:main_content=False,skip_elements=h1")
    shown = summary(store, results, reveals="text")
    assert re.findall(r"(?m)^> (.*)", shown) == ["Crane to go", "Printed by the Quay Press."]
    assert "Quay Press" not in summary(store, results, reveals="names")
    for column in ("Answered", "Score", "Lost", "Leaked"):
        assert f"- {column}: " in shown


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
    table = ranking(decide(store, results), Reveal.chosen("figures"))
    assert blocks_html([table]).strip() in html
    assert main([*report, "-o", "table.md", "--title", "*Ours*"]) == 0
    markdown = (tmp_path / "table.md").read_text(encoding="utf-8")
    assert markdown.startswith("### \\*Ours\\*\n\n")
    assert as_markdown([table]) in markdown
    assert signature(results) in markdown
    for mistake in (["nosuchrun"], ["--sweep", "none"], ["-o", "no/folder.html"]):
        assert main([*report, *mistake]) == 2
