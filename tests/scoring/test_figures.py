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
    assert found.shortlist() == [0, 2]


def test_too_few_pages_give_no_range_and_rule_nobody_out():
    found = scores([0.9, 0.91], [0.1, 0.11])
    assert (found.interval(0), found.tied(0, 1), found.shortlist()) == (None, None, [0, 1])


def test_five_wins_in_a_row_can_be_chance_and_eight_cannot():
    assert scores([0.9] * 5, [0.1] * 5).tied(0, 1) is True
    assert scores([0.9] * 8, [0.1] * 8).tied(0, 1) is False


def test_ten_perfect_pages_give_a_usable_range():
    low, high = scores([1] * 10).interval(0)
    assert 0.8 < low < 0.9 and high == 1


def test_a_small_change_in_damage_has_a_small_range():
    kept = np.array([[300.0] * 2, *[[20] * 2] * 19])
    damaged = np.zeros((20, 2))
    damaged[1, 0] = 2
    counts = {"damaged_units": damaged, "kept_units": kept, "with_kept": np.ones((20, 2))}
    low, high = Figures(METRICS["damaged"], counts).difference(1, 0)
    assert low == pytest.approx(-2 / kept[:, 0].sum()) and 0 < high < 0.15


def test_one_that_loses_on_39_pages_of_40_is_off_the_shortlist():
    ours = np.random.default_rng(0).uniform(0.8, 1, 40)
    theirs = ours - np.append(np.full(39, 0.01), -0.01)
    assert scores(ours, theirs, ours - 0.3, ours - 0.5).shortlist() == [0]


def test_an_erratic_contender_leaves_no_hole_in_the_shortlist():
    erratic = [1] * 8 + [0] * 2
    assert scores([0.95] * 10, [0.945] * 10, erratic, [0.1] * 10).shortlist() == [0, 1, 2]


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
    assert -1e-9 <= found.values[1] + low <= found.values[1] + high <= 1 + 1e-9
    assert low <= 0 <= high if found.tied(0, 1) else low >= 0 or high <= 0
    assert found.shortlist() in (found.ranking[:1], found.ranking)
