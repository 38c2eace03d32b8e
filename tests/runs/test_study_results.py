"""The study's behaviours, from the real extractors on the built-in suite."""

import numpy as np

from sixway.extractors import EXTRACTORS
from sixway.runs.rescoring import kinds_in, of_kind
from sixway.suites.importing import built_in_suite
from tests.sample_pages import run_suite


def on(results, count, extractor, page):
    place = [p.name for p in results.pages].index(f"{page}.html")
    return results.counts[count][place, list(EXTRACTORS).index(extractor)]


def test_the_totals(study):
    totals = study[1].totals
    expected = {"pages": 22, "article_units": 74, "boilerplate_units": 17, "mixed": 11}
    assert {name: set(totals[name]) for name in expected} == {k: {v} for k, v in expected.items()}
    assert set(totals["repeated_calls"]) == {22}


def test_readability_recovers_all_and_leaks_the_low_link_promo(study):
    assert study[1].totals["recovered_units"][0] == 74
    assert on(study[1], "leaked_units", "readability", "sibling-promo-low-links") == 1
    assert on(study[1], "leaked_units", "readability", "sibling-promo-high-links") == 0


def test_resiliparse_and_goose3_lose_the_list(study):
    for name in ("resiliparse", "goose3"):
        assert on(study[1], "recovered_units", name, "list-only") == 0
    assert on(study[1], "silent_losses", "resiliparse", "list-only") == 1


def test_justext_is_silent_on_short_paragraphs(study):
    assert on(study[1], "empty", "justext", "short-paragraphs") == 1


def test_resiliparse_leaks_everything_at_its_own_default(store):
    results = run_suite(store, built_in_suite(store, "study"), "resiliparse:main_content=False")
    assert results.totals["leaked_units"] == 17


def test_counts_by_kind_add_up(study):
    store, results = study
    parts = [of_kind(store, results, kind).totals for kind in kinds_in(results)]
    for name in ("recovered_units", "leaked_units", "leaked_letters", "contaminating_tokens"):
        assert np.array_equal(sum(part[name] for part in parts), results.totals[name])
