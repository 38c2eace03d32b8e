import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from sixway.scoring.figures import Figures
from sixway.scoring.metrics import METRICS


def scores(*columns):
    table = np.array(columns, float).T
    return Figures(METRICS["score"], {"score_sum": table, "scored": np.ones_like(table)})


def test_ties_are_paired_by_page():
    base = np.arange(30) * 0.03
    found = scores(base + 0.01, base, base + 0.01 + np.tile([0.04, -0.042], 15))
    assert found.interval(0)[0] < found.interval(1)[1]  # The ranges overlap widely...
    assert found.tied(0, 1) is False  # ...yet one is better on every page.
    assert found.leaders == [0, 2]


def test_too_few_pages_give_no_range_and_rule_nobody_out():
    found = scores([0.9, 0.91], [0.1, 0.11])
    assert (found.interval(0), found.tied(0, 1), found.leaders) == (None, None, [0, 1])


def test_five_wins_in_a_row_can_be_chance_and_eight_cannot():
    assert scores([0.9] * 5, [0.1] * 5).tied(0, 1) is True
    assert scores([0.9] * 8, [0.1] * 8).tied(0, 1) is False


@pytest.mark.parametrize(("right", "exact"), [(10, (0.692, 1)), (7, (0.348, 0.933))])
def test_a_range_of_all_or_nothing_pages_is_clopper_and_pearsons(right, exact):
    found = scores([1] * right + [0] * (10 - right))
    assert found.interval(0) == pytest.approx(exact, abs=0.02)


def test_thousands_of_pages_give_the_usual_range():
    pages = np.random.default_rng(1).beta(2, 1, 5000)
    low, high = scores(pages).interval(0)
    assert high - low == pytest.approx(2 * 1.96 * pages.std() / np.sqrt(5000), rel=0.15)


SHARE = st.sampled_from([0, 0.2, 0.9, 0.95, 1])


@hypothesis_settings(max_examples=40)
@given(st.lists(st.tuples(SHARE, SHARE), min_size=5, max_size=30))
def test_ranges_hold_their_figure_and_agree_with_the_tie(pages):
    found = scores(*zip(*pages, strict=True))
    low, high = found.interval(0)
    assert 0 <= low <= found.values[0] <= high <= 1
    low, high = found.difference(0, 1)
    assert low <= found.values[0] - found.values[1] <= high
    assert found.difference(1, 0) == pytest.approx((-high, -low))
    assert low <= 0 <= high if found.tied(0, 1) else low >= 0 or high <= 0
