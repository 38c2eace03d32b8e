import json
from dataclasses import replace

import pytest

from sixway.analysis.cost import Cost
from sixway.analysis.estimates import Priorities, recommend, recommending
from sixway.cli import main
from sixway.extractors import Contender
from sixway.inputs import from_text
from sixway.suites.mirrors import built_in_suite
from sixway.views.estimates import candidates_table, weak_spot_tables
from tests.samples import PARAGRAPHS, article, numbered, run_pages, run_suite

KEEPS_ALL, KEEPS_LESS = "resiliparse:main_content=False", "resiliparse:skip_elements=h1"


def test_the_lean_decides_between_losing_and_leaking(store):
    pages = [
        replace(page, reference=f"Crane to go {' '.join(PARAGRAPHS)}")
        for page in numbered(6, False)
    ]
    results = run_pages(store, pages, KEEPS_ALL, KEEPS_LESS)
    keep, clean = (recommend(store, results, Priorities(lean)) for lean in ("keep", "clean"))
    assert (keep.pick.slot, keep.runner_up.slot, clean.pick.slot) == (0, 1, 1)
    assert keep.pick.lost == 0 < keep.runner_up.lost
    assert keep.tied is False and not keep.estimated
    balanced = recommend(store, results)
    assert balanced.pick.score == pytest.approx(results.value("word_f1").max())


def test_equal_contenders_are_tied_unless_the_pages_are_too_few_to_tell(store):
    results = run_pages(store, numbered(5), "resiliparse", "resiliparse:skip_elements=video")
    assert recommend(store, results).tied is True
    assert recommend(store, results.where([0, 1])).tied is None


def test_budgets_rule_out_only_what_was_measured(study, monkeypatch):
    store, results = study
    everyone = recommend(store, results, Priorities(max_ms=0.001))
    assert not any(row.ruled_out for row in everyone.candidates)
    assert any("latency budget was not applied" in text for text in everyone.cautions)
    assert all(row.median_ms is None for row in everyone.candidates)

    costs = {
        (c.extractor, c.version): Cost(size_mb=60 - 10 * c.slot, median_ms=c.slot + 1)
        for c in results.contenders
    }
    monkeypatch.setattr(recommending, "latest_costs", lambda *_: costs)
    found = recommend(store, results, Priorities(max_ms=3, max_mb=40, python_only=True))
    assert (found.pick.label, found.runner_up) == ("resiliparse", None)
    reasons = {row.label: row.ruled_out for row in found.candidates}
    assert reasons["Readability"] == "needs Node, larger than 40 MiB"
    assert reasons["goose3"] == "slower than 3 ms"
    assert recommend(store, results, Priorities(max_mb=1)).pick is None


def test_on_unlabelled_pages_it_says_estimated_and_its_call_gives_the_runs_text(store):
    results = run_pages(store, numbered(5, False), KEEPS_ALL, "trafilatura")
    found = recommend(store, results)
    assert found.estimated and found.pick.label == "trafilatura" and "estimated" in found.summary
    assert all("estimated" in c.title.lower() for c in candidates_table(found).columns[1:4])
    scope = {"html": numbered(1, False)[0].html}
    exec(found.code, scope)
    assert PARAGRAPHS[0] in scope["text"] and "Quay Press" not in scope["text"]


def test_weak_spots_come_from_the_users_tags_and_from_the_shapes_suite(store):
    aside = article(marked=True).replace("<p>", "<aside>").replace("</p>", "</aside>")
    pages = [replace(page, shape="prose") for page in numbered(2)]
    pages.append(replace(from_text("aside.html", aside), shape="asides"))
    results = run_pages(store, pages, "resiliparse")
    found = recommend(store, results)
    assert [(spot.name, spot.pages) for spot in found.weak_groups] == [("asides", 1)]
    assert [spot.name for spot in found.weak_pages] == ["aside.html"]

    shapes = built_in_suite(store, "shapes")
    own = run_suite(store, shapes, "resiliparse")
    run_suite(store, shapes, KEEPS_ALL)  # Later, but not the pick's settings.
    assert found.shapes_run is None
    found = recommend(store, results)
    assert found.shapes_run == own.run.id
    assert len(weak_spot_tables(found)[2].picks) == len(found.weak_shapes) > 0
    assert all(spot.score < 0.75 for spot in found.weak_shapes)


def test_the_command(store, store_location, capsys):
    run_pages(store, numbered(5, False), "readability", "trafilatura")
    assert main(["recommend", "--db", store_location, "--python-only"]) == 0
    printed = capsys.readouterr().out
    assert "needs Node" in printed and printed.endswith(Contender.of("trafilatura").pasteable())
    assert main(["recommend", "--db", store_location, "--json", "--lean", "keep"]) == 0
    assert json.loads(capsys.readouterr().out)["score_title"] == "Estimated word F2"
    run_pages(store, numbered(1), "readability")
    assert main(["recommend", "--db", store_location, "--python-only"]) == 1
    assert "No contender" in capsys.readouterr().out
