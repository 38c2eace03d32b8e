"""What a sweep's document says, and to whom."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import update

from sixway.analysis.sweeps import SweepPlan, load_findings, run_sweep
from sixway.analysis.sweeps.lab import study_pages
from sixway.extractors import Contender
from sixway.runs.results import load_results
from sixway.store.schema import sweeps
from sixway.store.suites import entry_ids
from sixway.suites.fixtures import clean_article, one_paragraph
from sixway.views.document import FIGURES, NAMES, TEAM, Bullets, Report, Reveal, pack, unpack
from sixway.views.page import OUTCOME_TONES
from sixway.views.sweep import page_blocks, sweep_blocks, sweep_json, sweep_parts
from sixway.views.terminal import as_terminal
from tests.sample_pages import numbered, run_pages, run_suite, suite_of

OUTSIDER = Reveal.chosen(FIGURES)
FIRST_RELEASE = json.loads((Path(__file__).parent / "first_release.json").read_bytes())
"""What Sixway's first release stored for the sweep that `swept` makes."""


def sweep(store, documents, *axes, base="justext", name="pages"):
    suite, _ = suite_of(store, documents, name)
    return suite, run_sweep(store, suite.id, SweepPlan.parse(Contender.parse(base), axes))


def swept(store):
    pages = study_pages("list-only", "longest-paragraph-151", "near-empty", "short-paragraphs")
    documents = [replace(page.document(), name=f"merger-{page.name}") for page in pages]
    return sweep(store, documents, "length_high=100,200", name="merger talks")


def store_as_first_release(store, **changes):
    with store.write() as db:
        db.execute(update(sweeps).values(found=FIRST_RELEASE | changes))


def everything(blocks):
    """As a link holds it, charts included."""
    return repr(unpack(pack(Report("", "", "", blocks))))


def sentences(blocks):
    return next(block.texts for block in blocks if isinstance(block, Bullets))


@pytest.mark.parametrize("is_old", [False, True])
def test_an_outsider_gets_every_finding_and_no_name(store, is_old):
    suite, sweep_id = swept(store)
    if is_old:
        store_as_first_release(store, sentences=["See (MERGER-list-only)."])
    assert "merger" not in everything(sweep_blocks(store, sweep_id, OUTSIDER)).lower()
    assert "merger-list-only" in everything(sweep_blocks(store, sweep_id, Reveal.chosen(NAMES)))

    backwards = run_suite(store, suite, "resiliparse", entry_ids=entry_ids(store, suite.id)[::-1])
    told = " ".join(sentences(sweep_blocks(store, sweep_id, OUTSIDER, backwards)))
    assert backwards.pages[0].name == "merger-short-paragraphs.html"
    assert "Page 1 does between 135 and 136 of length_high" in told
    assert "Article recall has a cliff: 0.650 at length_high=135, and 0.150 at 136." in told
    assert "on 4 pages. With the best point for each page, 3 would be right" in told


def test_a_page_of_another_suite_does_not_take_its_namesakes_number(store):
    _, sweep_id = swept(store)
    other = run_pages(store, [replace(numbered(1)[0], name="merger-list-only.html")], "resiliparse")
    shown = everything(sweep_blocks(store, sweep_id, OUTSIDER, other))
    assert "Another page" in shown and "another suite" in shown
    assert "Page 1" not in shown and "merger" not in shown


def test_the_first_releases_sweep_opens_whole_for_the_team(store):
    _, sweep_id = swept(store)
    store_as_first_release(store)
    parts = sweep_parts(store, sweep_id, TEAM)
    assert sentences(parts.findings) == FIRST_RELEASE["sentences"]
    assert [chart.as_json()["layout"]["title"]["text"] for chart in parts.charts] == [
        chart["title"] for chart in FIRST_RELEASE["charts"]
    ]
    assert "0.950 19/20" in as_terminal(parts.tables).replace("· ", "")
    assert sweep_json(store, sweep_id) == {"sweep": sweep_id, **FIRST_RELEASE}


def test_the_json_keeps_the_first_releases_keys_and_values(store):
    found = sweep_json(store, swept(store)[1])
    assert found.keys() > FIRST_RELEASE.keys()
    assert found["facts"]["start"].items() > FIRST_RELEASE["facts"]["start"].items()
    assert all(curve in found["facts"]["curves"] for curve in FIRST_RELEASE["facts"]["curves"])
    assert all(chart in found["charts"] for chart in FIRST_RELEASE["charts"])
    assert any("merger-short-paragraphs.html" in text for text in found["sentences"])
    for name, rows in FIRST_RELEASE["tables"].items():
        for old, new in zip(rows, found["tables"][name], strict=True):
            assert new.items() >= old.items()


def test_score_lost_and_leaked_lead_and_are_the_runs_own(store):
    _, sweep_id = swept(store)
    found, results = load_findings(store, sweep_id), load_results(store, sweep_id)
    titles = [chart.title for chart in found.charts]
    assert titles[:5] == ["Score", "Lost", "Leaked", "Article recall", "Leak rate"]
    point = found.tables["Points"][0]
    for name, column in (("score", "Score"), ("lost", "Words lost"), ("leaked", "Words leaked")):
        assert point[column] == results.value(name)[point["_slot"]]


def test_a_lost_block_has_the_colour_that_it_has_everywhere(store):
    _, sweep_id = sweep(store, [one_paragraph(150).document()], "length_high=100,200")
    *_, grid = page_blocks(store, load_results(store, sweep_id), 0, 2)
    tones = {row[-1].text: row[-1].tone for row in grid.table.rows}
    assert tones["lost"] == OUTCOME_TONES["lost"][0] != OUTCOME_TONES["leaked"][0]


@pytest.mark.parametrize(
    ("axes", "trace"),
    [(["length_high"], "scatter"), (["length_high", "max_good_distance"], "heatmap"), ([], "bar")],
)
def test_it_has_charts_holds_no_page_text_and_fits_a_terminal(store, axes, trace):
    page = one_paragraph(250)
    _, sweep_id = sweep(store, [replace(page.document(), name="long " * 40)], *axes)
    charts = sweep_parts(store, sweep_id, TEAM).charts
    assert {chart.as_json()["data"][0]["type"] for chart in charts} == {trace}
    blocks = sweep_blocks(store, sweep_id, TEAM)
    assert page.units[-1].sentinel not in everything(blocks)
    assert max(map(len, as_terminal(blocks).splitlines())) <= 100


def test_a_value_stays_text_in_a_chart(store):
    axis = 'skip_elements=none;<a href="x">y</a>'
    _, sweep_id = sweep(store, [clean_article(300).document()], axis, base="resiliparse")
    bars = sweep_parts(store, sweep_id, TEAM).charts[0].as_json()["data"][0]
    assert bars["y"][1].startswith("&lt;a href")
    assert "<a" not in bars["hovertext"][1]


def test_the_command_does_without_plotly(tmp_path):
    words = ["sweep", "-e", "resiliparse", "-p", "main_content", "--db", str(tmp_path / "r.db")]
    script = f"import sys, sixway.cli; sixway.cli.main({words}); print('plotly' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "main_content" in done.stdout
    assert done.stdout.endswith("False\n")
