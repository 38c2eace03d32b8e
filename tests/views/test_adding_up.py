"""Every download agrees with the screen, and every list adds up to the figure that opens it."""

import csv
import json
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

from sixway.analysis.mistakes import LEAKED, LOST, mistakes_on
from sixway.analysis.verdict import USES, Priorities, decide
from sixway.inputs import from_text, read_paths
from sixway.paths import FIXTURES
from sixway.runs.results import page_detail
from sixway.scoring.metrics import FOR_A_MODEL, INTACT, METRICS
from sixway.store import Store
from sixway.views import failures
from sixway.views.breakdown import flawed_pages, mistakes_table
from sixway.views.cells import written
from sixway.views.damage import cases_of, harmed_pages
from sixway.views.document import TEAM
from sixway.views.exports import FORMATS
from sixway.views.html import table_html
from sixway.views.markdown import markdown_text, without_options
from sixway.views.page import pages_with_wrong_field, units_in_view
from sixway.views.report import Contents, report_file
from sixway.views.verdict import answer, ranking
from sixway.vocabulary import DAMAGES, KEPT
from tests.analysis.test_condition import CODE, WANTED
from tests.sample_pages import PARAGRAPHS, article, numbered, run_pages

PRIORITIES = {name: use.priorities for name, use in USES.items()} | {
    "python only": Priorities(python_only=True),
    "title": Priorities(fields=("title",)),
    "nothing fits": Priorities(max_ms=1e-9),
}


@pytest.fixture(scope="module", params=["labelled", "unlabelled"])
def run(request, tmp_path_factory):
    """A store, and a run with every kind of mistake on pages that are not built in."""
    store = Store(str(tmp_path_factory.mktemp("adding up") / "results.db"))
    shapes = list(read_paths([FIXTURES / "shapes"]))[::3]
    with_code = article([*PARAGRAPHS, f"</p><pre>{CODE}</pre><p>"], marked=True)
    pages = [*shapes, from_text("code.html", with_code), replace(numbered(1)[0], fields=WANTED)]
    if request.param == "unlabelled":
        pages = [replace(from_text(page.name, page.html), fields=page.fields) for page in pages]
    return store, run_pages(store, pages, "readability", "trafilatura", "resiliparse", "justext")


@pytest.mark.parametrize("name", PRIORITIES)
def test_every_download_has_the_screen_s_pick_and_figures(run, name):
    (store, results), wanted = run, PRIORITIES[name]
    verdict = decide(store, results, wanted)
    text = {key: "".join(form.chunks(store, results, wanted)) for key, form in FORMATS.items()}
    as_json = json.loads(text["json"])
    as_csv = list(csv.DictReader(text["csv"].splitlines()))
    assert as_json["verdict"]["pick"] == (verdict.pick and verdict.pick.slot)
    assert as_json["verdict"]["tied"] == [each.slot for each in verdict.tied]
    table = ranking(verdict, TEAM).table
    columns = [column.title for column in table.columns]
    for candidate, cells in zip(verdict.candidates, table.rows, strict=True):
        for record in (as_json["contenders"][candidate.slot], as_csv[candidate.slot]):
            mark = f"ruled out: {record['ruled_out']}" if record["ruled_out"] else record["verdict"]
            assert (mark or "") == cells[0].mark
            for metric in (wanted.metric, wanted.lost_metric, "leaked", "damaged"):
                shown = cells[columns.index(METRICS[metric].title)].text
                assert written(metric, float(record[metric])) == shown.removeprefix("≈ ")
            assert float(record["median_ms"] or 0) == (candidate.ms or 0)
        interval = as_json["contenders"][candidate.slot]["intervals"][wanted.metric]
        assert tuple(interval) == candidate.interval
    assert markdown_text(answer(verdict, TEAM)) in text["markdown"]
    report = report_file(store, results, Contents(priorities=wanted))
    without_links = replace(table, rows=[[replace(c, link="") for c in row] for row in table.rows])
    assert table_html(without_links, "figures ranked") in report


@pytest.mark.parametrize(
    "metric", ["score", "score_keep", "score_clean", "lost", "lost_clean", "leaked"]
)
def test_the_listed_pages_make_up_the_figure(run, metric):
    store, results = run[0], decide(*run).results
    for slot in results.able:
        values = results.by_page(metric)[:, slot]
        flaws = 1 - values if METRICS[metric].higher_is_better else values
        places = flawed_pages(results, slot, metric, METRICS[metric].mistakes)
        whole = results.value(metric)[slot]
        expected = 1 - whole if METRICS[metric].higher_is_better else whole
        assert flaws[places].sum() / np.isfinite(values).sum() == pytest.approx(expected, abs=1e-6)
        mistakes_table(store, results, places, slot, metric, METRICS[metric].mistakes, None)


def test_the_listed_blocks_are_the_counted_ones(run):
    store, results = run
    if not results.has("recall"):
        results = decide(store, results).results
    for slot in results.able:
        found = {LOST: 0, LEAKED: 0}
        for place, page in enumerate(results.pages):
            amounts = page_detail(store, results, place).extractions[slot].amounts
            for mistake in mistakes_on(store, results, place, slot) if page.measured else ():
                found[mistake.kind] += (amounts[mistake.unit] in KEPT) == (mistake.kind == LEAKED)
        total = {name: values[slot] for name, values in results.totals.items()}
        assert found[LOST] == total["article_units"] - total["recovered_units"]
        assert found[LEAKED] == total["leaked_units"]


def test_the_listed_cases_are_the_counted_ones(run):
    store, results = run[0], decide(*run).results
    repeats = next(each for each in failures.FAILURES if each.name == "repeats")
    for slot in results.able:
        total = {name: values[slot] for name, values in results.totals.items()}
        counted = {kind: total[f"{kind}_units"] for kind in DAMAGES}
        counted |= {k: total[f"{k}_kept"] - total[f"{k}_intact"] for k in INTACT.values()}
        for kind, number in counted.items():
            details = (page_detail(store, results, p) for p in harmed_pages(results, slot, kind))
            assert sum(len(cases_of(detail, slot, kind)) for detail in details) == number
        listed = {place for place, _ in failures.cases(results, repeats, slot)}
        assert listed == set(harmed_pages(results, slot, "repeated"))
        unanswered = failures.cases(results, failures.UNANSWERED, slot)
        assert len(unanswered) == total["pages"] - total["answered"]
        wrong = pages_with_wrong_field(results, slot, "title")
        assert len(wrong) == total["title_labelled"] - total["title_right"]


@pytest.mark.parametrize("metric", ["score", "lost", "leaked", *FOR_A_MODEL])
def test_each_listed_block_leads_to_a_view_that_has_it(run, metric):
    store, results = run[0], decide(*run).results
    only, said = METRICS[metric].mistakes, set()
    for slot in results.able:
        places = flawed_pages(results, slot, metric, only)
        for _, what, *block in mistakes_table(
            store, results, places, slot, metric, only, None
        ).rows:
            if block:
                link = dict(parse_qsl(block[0].link.partition("?")[2]))
                detail = page_detail(store, results, int(link["page"]))
                assert int(link["block"]) - 1 in units_in_view(detail, link["show"], [slot])
                said.add(what.text)
    assert said and ("layout lost" in said) == (metric in FOR_A_MODEL)


def test_a_screen_leaves_out_the_command_s_options():
    assert without_options("Take fewer of them (--sample N).") == "Take fewer of them."
    assert without_options("It is 3 (or 4).") == "It is 3 (or 4)."
