import json
from dataclasses import replace

import pytest

from sixway.analysis import verdict as deciding
from sixway.analysis.cost import Cost
from sixway.analysis.mistakes import shapes_run
from sixway.analysis.verdict import USES, Priorities, decide
from sixway.cli import main
from sixway.extractors import EXTRACTORS, default_contenders
from sixway.inputs import Predictions, from_text
from sixway.suites.importing import built_in_suite
from sixway.views.cautions import cautions
from sixway.views.document import TEAM
from sixway.views.verdict import answer, how_sure
from sixway.views.weak_spots import WeakSpots
from tests.sample_pages import PARAGRAPHS, article, numbered, run_pages, run_suite

KEEPS_ALL, KEEPS_LESS = "resiliparse:main_content=False", "resiliparse:skip_elements=h1"


def tool(name, text, pages=8):
    return Predictions(name, None, {str(n): text(n) for n in range(pages)})


def story(n, paragraphs=3):
    return "\n".join(["Crane to go", *(f"{p} Item {n}." for p in PARAGRAPHS[:paragraphs])])


def test_the_use_decides_between_losing_and_leaking(store):
    wanted = f"Crane to go {' '.join(PARAGRAPHS)}"
    pages = [replace(page, reference=wanted) for page in numbered(8, False)]
    results = run_pages(store, pages, KEEPS_ALL, KEEPS_LESS)
    keep, clean = (decide(store, results, USES[use].priorities) for use in ("archive", "model"))
    assert ([each.slot for each in keep.candidates], clean.pick.slot) == ([0, 1], 1)
    assert keep.pick.lost == 0 < keep.candidates[1].lost
    assert keep.tied == [] and "ahead of every other" in how_sure(keep)
    assert decide(store, results).pick.score == pytest.approx(results.value("word_f1").max())


def test_every_kind_of_label_gives_the_same_figures(store):
    marked = run_pages(store, numbered(3), "readability", KEEPS_ALL)
    pages = [replace(page, reference=story(n)) for n, page in enumerate(numbered(3, False))]
    referenced = run_pages(store, pages, "readability", KEEPS_ALL)
    for name in ("score", "lost", "leaked"):
        assert marked.value(name).tolist() == referenced.value(name).tolist()
    assert marked.value("leaked")[1] == pytest.approx(7 / (7 + len(story(0).split())))


def test_ready_made_output_is_eligible_and_silence_wins_nothing(store):
    tools = [
        tool("mute", lambda n: ""),
        tool("shy", lambda n: story(n, 1)),
        tool("fair", lambda n: f"{story(n)}\nPrinted by the Quay Press."),
    ]
    results = run_pages(store, numbered(8), predictions=tools)
    for use in ("balanced", "model", "archive"):
        verdict = decide(store, results, USES[use].priorities)
        assert [c.label for c in verdict.allowed] == ["fair (file)", "shy (file)", "mute (file)"]
    loss, leak = "it loses none of the article text", "3.3% of what it returns is clutter"
    assert answer(verdict, TEAM) == f"Use fair (file): {loss}, and {leak}."
    assert decide(store, run_pages(store, numbered(8), predictions=tools[:1])).pick is None


def test_equal_contenders_are_tied_and_few_pages_rule_nobody_out(store):
    results = run_pages(
        store, numbered(8), "resiliparse", "resiliparse:skip_elements=video", KEEPS_ALL
    )
    assert [each.slot for each in decide(store, results).tied] == [1]
    few = decide(store, results.where([0, 1]))
    assert [each.slot for each in few.tied] == [1, 2]
    assert "2 pages are not enough to rule out any other" in how_sure(few)


def measured(monkeypatch, results, slots, **more):
    costs = {
        (c.extractor, c.version): Cost(size_mb=60 - 10 * c.slot, median_ms=c.slot + 1, **more)
        for c in results.contenders
        if c.slot in slots
    }
    monkeypatch.setattr(deciding, "latest_costs", lambda *_: costs)


def test_limits_rule_out_only_what_was_measured(study, monkeypatch):
    store, results = study
    everyone = decide(store, results, Priorities(max_mb=0.001))
    assert not any(each.ruled_out for each in everyone.candidates)
    assert any("limit on size was not applied" in text for text in cautions(store, everyone, TEAM))
    measured(monkeypatch, results, range(6), suite_id=results.run.suite_id)
    found = decide(store, results, Priorities(max_ms=3, max_mb=40, python_only=True))
    assert [each.label for each in found.allowed] == ["resiliparse"]
    reasons = {each.label: each.ruled_out for each in found.candidates}
    assert reasons["Readability"] == "needs Node, larger than 40 MiB"
    assert reasons["goose3"] == "slower than 3 ms"
    assert decide(store, results, Priorities(max_mb=1)).pick is None


def test_the_quickest_is_the_quickest_of_a_named_field(study, monkeypatch):
    store, results = study
    latency, here = USES["latency"].priorities, {"suite_id": results.run.suite_id}
    measured(monkeypatch, results, range(6), **here)
    alone = decide(store, results, latency)
    assert (alone.pick.label, alone.pick.ms, alone.timed_in_run) == ("Readability", 1, False)
    assert [each.label for each in alone.candidates if each.ruled_out] == ["jusText"]
    assert "quickest of those that reach 90% of the best Score" in how_sure(alone)
    measured(monkeypatch, results, [0, 5], **here)  # Two times are no ground to rank six.
    in_run = decide(store, results, latency)
    assert in_run.timed_in_run and in_run.pick.ms == min(each.ms for each in in_run.allowed)


def test_weak_spots_come_from_the_users_tags_and_from_the_shapes_suite(store):
    aside = article(marked=True).replace("<p>", "<aside>").replace("</p>", "</aside>")
    pages = [replace(page, shape="prose") for page in numbered(2)]
    pages.append(replace(from_text("aside.html", aside), shape="asides"))
    verdict = decide(store, run_pages(store, pages, "resiliparse"))
    found = WeakSpots.of(store, verdict)
    assert [(spot.name, spot.pages) for spot in found.groups] == [("asides", 1)]
    assert ([spot.name for spot in found.pages], found.on_shapes) == (["aside.html"], None)

    shapes = built_in_suite(store, "shapes")
    six = run_suite(store, shapes, *EXTRACTORS)
    run_suite(store, shapes, "resiliparse", KEEPS_ALL)  # Later, but no map of the six.
    found = WeakSpots.of(store, verdict)
    assert found.on_shapes[0].run == shapes_run(store, default_contenders()).run == six.run
    assert found.shapes and all(spot.score < 0.75 or spot.better for spot in found.shapes)


def test_the_command(store, store_location, capsys):
    run_pages(store, numbered(5, False), "readability", "trafilatura")
    command = ["recommend", "--db", store_location]
    assert main([*command, "--python-only"]) == 0
    printed = capsys.readouterr().out
    assert "needs Node" in printed and "def extract(html: str, url" in printed
    for words in (["--lean", "keep"], ["--use", "archive"]):
        assert main([*command, "--json", *words]) == 0
        found = json.loads(capsys.readouterr().out)
        assert (found["score_title"], found["estimated"]) == ("Estimated Score for archiving", True)
        assert [found["pick"], found["runner_up"]] == found["candidates"]
    run_pages(store, numbered(1), "readability")
    assert main([*command, "--python-only"]) == 1
    assert "There is no pick" in capsys.readouterr().out
