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
    for name in (*MAIN, "recall", "leak_rate"):
        assert simulation.coverage(pages, name) >= 0.9, name
    assert simulation.gap_coverage(pages) >= 0.9


def test_a_real_gap_is_found(zyte):
    assert Simulation(zyte, 200).power(60, list(range(6))) >= 0.9
