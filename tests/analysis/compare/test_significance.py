"""How often `--significant` finds a real drop, and how often it sees one in noise."""

import math

import numpy as np
import pytest

from sixway.analysis.compare import difference
from sixway.scoring.metrics import METRICS

TRIALS = 1000


def titles(right):
    counts = {"title_right": right.astype(float), "title_labelled": np.ones(right.shape)}
    return difference(METRICS["title"], counts)


def random_titles(draw, pages, spoilt, mended):
    """Each page's title goes wrong, is mended or stays right, with these chances."""
    fate = draw.choice(3, pages, p=[spoilt, mended, 1 - spoilt - mended])
    return titles(np.column_stack([fate != 1, fate != 0]))


def random_scores(draw, pages, drop):
    """Half of the pages change, by 0.1 either way as a rule."""
    change = (draw.random(pages) < 0.5) * draw.normal(-2 * drop, 0.1, pages)
    scores = np.column_stack([np.full(pages, 0.7), 0.7 + change]).clip(0, 1)
    return difference(METRICS["score"], {"score_sum": scores, "scored": np.ones(scores.shape)})


@pytest.mark.parametrize(
    ("make", "arguments", "least", "most"),
    [
        (random_titles, (10, 0.1, 0.1), 0, 0.07),
        (random_titles, (24, 0.1, 0.1), 0, 0.07),
        (random_titles, (100, 0.1, 0.1), 0, 0.07),
        (random_scores, (24, 0), 0, 0.07),
        (random_scores, (100, 0), 0, 0.07),
        (random_titles, (24, 0.29, 0.04), 0.65, 1),
        (random_titles, (100, 0.14, 0.04), 0.7, 1),
        (random_scores, (24, 0.05), 0.8, 1),
        (random_scores, (100, 0.02), 0.8, 1),
    ],
)
def test_it_finds_real_drops_and_seldom_cries_wolf(make, arguments, least, most):
    draw = np.random.default_rng(0)
    found = sum(make(draw, *arguments).is_real_drop for _ in range(TRIALS)) / TRIALS
    print(f"{make.__name__}{arguments}: a drop is found in {found:.0%} of trials")
    assert least <= found <= most


@pytest.mark.parametrize(("spoilt", "mended"), [(4, 0), (6, 0), (7, 1), (8, 2), (10, 4), (3, 3)])
def test_on_a_figure_of_yes_or_no_it_is_mcnemars_mid_p_test(spoilt, mended):
    changed = spoilt + mended
    ways = sum(math.comb(changed, n) for n in range(mended)) + math.comb(changed, mended) / 2
    found = titles(np.array([[1, 0]] * spoilt + [[0, 1]] * mended + [[1, 1]] * 10))
    assert found.by_chance == pytest.approx(ways / 2**changed, abs=0.015)
