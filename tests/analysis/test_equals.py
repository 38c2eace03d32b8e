"""The pick among those that could be the best, and what the verdict claims of sites."""

from dataclasses import replace

import pytest

from sixway.analysis import verdict as deciding
from sixway.analysis.cost import Cost
from sixway.analysis.sites import by_site
from sixway.analysis.verdict import USES, Priorities, decide
from sixway.inputs import Predictions
from sixway.views.damage import typical_damage
from sixway.views.headline import scope
from sixway.views.verdict import how_sure, why_the_pick
from sixway.views.weak_spots import WeakSpots
from tests.analysis.test_verdict import story, tool
from tests.sample_pages import PARAGRAPHS, numbered, run_pages

FOOTER = "\nPrinted by the Quay Press."


def shuffled(n):
    """Every wanted word, with one paragraph out of its place."""
    title, first, *rest = story(n).split("\n")
    return "\n".join([title, *rest, first])


def test_among_equals_the_one_that_damages_clearly_less_is_the_pick(store):
    rough = tool("rough", lambda n: shuffled(n) + (FOOTER if n < 3 else ""))
    gentle = tool("gentle", lambda n: story(n) + (FOOTER if n >= 4 else ""))
    verdict = decide(store, run_pages(store, numbered(8), predictions=[rough, gentle]))
    assert [each.label for each in (verdict.pick, *verdict.tied)] == [
        "gentle (file)",
        "rough (file)",
    ]
    assert verdict.pick.score < verdict.tied[0].score
    assert "over rough (file) because it damages fewer blocks (0% against" in why_the_pick(verdict)


def test_less_damage_does_not_outweigh_a_clearly_better_score(store):
    short = tool("short", lambda n: story(n, 2))
    verdict = decide(
        store, run_pages(store, numbered(8), predictions=[tool("rough", shuffled), short])
    )
    assert (verdict.pick.label, verdict.tied, why_the_pick(verdict)) == ("rough (file)", [], "")


def timed(monkeypatch, results, times, **more):
    more = {"suite_id": results.run.suite_id, "exact": True, **more}
    costs = {
        who.contender: Cost(size_mb=5, median_ms=ms, **more)
        for who, ms in zip(results.contenders, times, strict=True)
    }
    monkeypatch.setattr(deciding, "latest_costs", lambda *_: costs)


@pytest.mark.parametrize(("times", "pick"), [((90, 10), 1), ((20, 10), 0)])
def test_then_the_clearly_quicker(store, monkeypatch, times, pick):
    results = run_pages(store, numbered(8), "resiliparse", "resiliparse:skip_elements=video")
    timed(monkeypatch, results, times)
    verdict = decide(store, results)
    assert verdict.pick.slot == pick
    assert ("quicker (10 ms a page against 90 ms)" in why_the_pick(verdict)) == bool(pick)


def test_times_from_other_pages_are_never_shown_or_used(store, monkeypatch):
    results = run_pages(store, numbered(2), "resiliparse", "trafilatura")
    timed(monkeypatch, results, (9000, 9000), suite_id=-1)
    assert [each.ms for each in decide(store, results).candidates] == [None, None]
    for wanted in (USES["latency"].priorities, Priorities(max_ms=5000)):
        verdict = decide(store, results, wanted)
        assert verdict.timed_in_run and verdict.pick.ms < 5000


def test_typical_damage_is_the_kind_on_the_most_blocks(store):
    def text(n):
        fused = "\n".join(line.replace("e ", "e", 1) for line in story(n).split("\n"))
        return shuffled(n) if n else fused

    results = run_pages(store, numbered(3), predictions=[tool("mixed", text, 3)])
    assert "typically words run together (4 blocks, on 1 of 3 pages)" in typical_damage(results, 0)


def on_sites(store, sites, is_behind):
    """Five pages a site. Where `is_behind`, the second loses a paragraph, and else the first."""
    pages = numbered(5 * sites)
    pages = [replace(p, url=f"https://site{n // 5}.example/{n}") for n, p in enumerate(pages)]
    tools = [
        tool(name, lambda n, side=side: story(n, 2 if is_behind(n // 5) == side else 3), len(pages))
        for name, side in (("first", False), ("second", True))
    ]
    return decide(store, run_pages(store, pages, predictions=tools))


def test_a_verdict_on_few_sites_says_so(store):
    verdict = on_sites(store, 3, lambda site: True)
    assert how_sure(verdict).startswith("On 15 pages of these 3 sites, it is ahead")
    assert "Other sites may rank the extractors otherwise" in scope(verdict.results)


def test_on_many_sites_each_site_is_one_piece_of_evidence(store):
    verdict = on_sites(store, 12, lambda site: site < 8)  # 40 pages to 20, but only 8 sites to 4.
    assert len(verdict.tied) == 1 and "these 12 sites" not in how_sure(verdict)


def test_sites_and_weak_spots_agree_on_who_does_better(store):
    wanted = [story(0), story(1), ""]
    pages = [
        replace(page, reference=text, url=f"https://site{n}.example/")
        for n, (page, text) in enumerate(zip(numbered(3, False), wanted, strict=True))
    ]
    mute = Predictions("mute", None, {"0": PARAGRAPHS[0], "1": "", "2": ""})
    verdict = decide(store, run_pages(store, pages, predictions=[tool("good", story, 3), mute]))
    assert by_site(verdict).exceptions == []
    assert WeakSpots.of(store, verdict).pages == []
