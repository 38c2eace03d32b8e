"""Ties and ranges, simulated on the per-page scores of the six outputs that Zyte publishes."""

import pytest

from benchmarks.ties import SIZES, Simulation
from sixway.inputs import read_paths, read_predictions
from sixway.scoring.metrics import MAIN
from sixway.store import Store
from tests.sample_pages import run_pages

pytestmark = pytest.mark.corpus

OUTPUTS = ("trafilatura", "justext", "readability_js", "newspaper", "goose3", "rs_trafilatura")


@pytest.fixture(scope="module")
def zyte(corpora, tmp_path_factory):
    outputs = []
    for name in OUTPUTS:
        with (corpora / "zyte" / "output" / f"{name}.json").open("rb") as file:
            outputs.append(read_predictions(file.name, file))
    store = Store(str(tmp_path_factory.mktemp("zyte") / "results.db"))
    return run_pages(store, read_paths([corpora / "zyte"]), predictions=outputs)


@pytest.mark.parametrize("pages", SIZES)
def test_equal_contenders_are_seldom_told_apart(zyte, pages):
    assert Simulation(zyte, 3000).false_winners(pages, 2) <= 0.06
    assert Simulation(zyte, 1000).false_winners(pages, 6) <= 0.06


@pytest.mark.parametrize("pages", SIZES)
def test_ranges_hold_the_true_figure(zyte, pages):
    simulation = Simulation(zyte, 200)
    for name in (*MAIN, "damaged", "recall", "leak_rate"):
        assert simulation.coverage(pages, name) >= 0.9, name
    for name in ("score", "damaged"):
        assert simulation.gap_coverage(pages, name, drops_only=True) >= 0.9, name
    assert pages < 20 or simulation.gap_coverage(pages) >= 0.9


@pytest.fixture(scope="module")
def sites(corpora, tmp_path_factory):
    """The three quickest extractors, and one with poor settings, on 224 pages of 23 sites."""
    store = Store(str(tmp_path_factory.mktemp("sites") / "results.db"))
    specs = "trafilatura", "resiliparse", "justext", "resiliparse:main_content=False"
    return run_pages(store, read_paths([corpora / "sites.jsonl.gz"]), *specs)


@pytest.mark.parametrize("corpus", ["zyte", "sites"])
def test_twenty_pages_narrow_the_choice_and_keep_the_best(request, corpus):
    results = request.getfixturevalue(corpus)
    found = Simulation(results, 500).shortlists(20)
    assert found.holds_best >= 0.95 and found.holds_far_behind <= 0.15
    assert found.size <= 0.7 * len(results.able)


def test_equal_contenders_are_seldom_told_apart_by_their_sites(sites):
    assert Simulation(sites, 1000).false_winners_by_site(12) <= 0.06
