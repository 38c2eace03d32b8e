import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from sixway.analysis.sites import _by_site, _fallback, by_site, routes
from sixway.analysis.verdict import decide
from sixway.inputs import from_text
from sixway.runs.results import groups, page_detail
from sixway.runtimes import environment
from sixway.views.call import route_call
from sixway.views.document import FIGURES, TEAM, Reveal
from sixway.views.markdown import as_markdown
from sixway.views.weak_spots import site_blocks
from tests.sample_pages import PARAGRAPHS, article, run_pages

ITEMS = [f"Rye loaf number {n}, baked on day {n}" for n in range(12)]
RUN_IT = """import json, sys
exec(sys.argv[1])
for html, url in json.load(sys.stdin):
    print(json.dumps(extract(html, url)))
"""


def page(site, number, listed):
    """jusText keeps nothing of a list. With the whole page, resiliparse leaks the menus."""
    menu = "".join(
        f'<p><a href="/{n}">Another section of the paper, number {n}</a></p>' for n in range(9)
    )
    texts = [f"{text} Item {number} of {site}." for text in (ITEMS if listed else PARAGRAPHS)]
    html = article(texts).replace("<footer>", f"<footer>{menu}")
    document = from_text(f"{site}/{number}.html", html)
    return replace(document, url=f"https://www.{site}.com/{number}", reference="\n".join(texts))


@pytest.fixture
def mixed(store):
    pages = [
        page(site, n, site == "lists")
        for site in ("a", "b", "c", "d", "e", "lists")
        for n in range(8)
    ]
    results = run_pages(store, pages, "justext", "resiliparse:main_content=false")
    return pages, decide(store, results)


def test_the_verdict_names_the_site_on_which_another_is_better(mixed):
    _, verdict = mixed
    found = by_site(verdict)
    assert (verdict.pick.label, found.sites) == ("jusText", 6)
    assert [(each.site, each.pages, each.better) for each in found.exceptions] == [
        ("lists.com", 8, 1)
    ]
    assert list(groups(verdict.results, "folder")) == ["a", "b", "c", "d", "e", "lists"]
    assert "good on 5 of 6 sites" in (said := as_markdown(site_blocks(verdict, TEAM)))
    assert "lists.com" in said
    assert "lists" not in as_markdown(site_blocks(verdict, Reveal.chosen(FIGURES)))


def test_both_rules_hold_and_their_calls_return_the_stored_texts(store, mixed):
    pages, verdict = mixed
    found = routes(verdict)
    assert {(r.holds, r.fallback, *r.by_site.items()) for r in found} == {
        (True, 1),
        (True, None, ("lists.com", 1)),
    }
    stored = [
        page_detail(store, verdict.results, at).extractions[slot].text
        for at, slot in ((0, 0), (-1, 1))
    ]
    for route in found:
        assert pasted(route_call(verdict.results, route).text, [pages[0], pages[-1]]) == stored


def test_a_rule_can_call_an_extractor_in_node(store, mixed):
    pages, verdict = mixed
    results = run_pages(store, pages[-1:], "justext", "readability")
    code = route_call(results, replace(routes(verdict)[0], fallback=1)).text
    folder = environment(results.contenders[1].contender).folder
    assert pasted(code, pages[-1:], folder) == [page_detail(store, results, 0).extractions[1].text]


def pasted(code, pages, folder=None):
    given = json.dumps([(each.html, each.url) for each in pages]).encode()
    printed = subprocess.check_output([sys.executable, "-c", RUN_IT, code], input=given, cwd=folder)
    return list(map(json.loads, printed.splitlines()))


def test_luck_gains_nothing_on_pages_that_were_not_used_to_choose(mixed):
    pages, draw, gains = mixed[1].results.pages, np.random.default_rng(0), []
    for _ in range(200):
        scores = draw.uniform(0.5, 1, (len(pages), 6))
        silent = draw.random(scores.shape) < 0.2
        held_out = _by_site(scores, pages)[1], _fallback(scores, silent, pages)[2]
        gains.append([each.mean() - scores[:, 0].mean() for each in held_out])
    assert np.abs(np.mean(gains, axis=0)).max() < 0.005
