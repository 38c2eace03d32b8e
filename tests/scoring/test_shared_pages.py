"""Contenders are ranked and tested on the pages that both were measured on."""

import numpy as np
import pytest

from sixway.scoring.figures import Figures
from sixway.scoring.metrics import METRICS

NOISE = np.linspace(0, 0.05, 30)


def figures(*columns):
    scores = np.column_stack(columns)
    lacking = np.isnan(scores) * 1.0
    counts = {"score_sum": np.nan_to_num(scores), "scored": 1 - lacking, "not_measured": lacking}
    return Figures(METRICS["score"], counts)


def pages(easy, hard):
    return np.concatenate([easy + NOISE, np.full(10, hard)])


def test_missing_the_hard_pages_is_no_advantage():
    found = figures(pages(0.8, np.nan), pages(0.9, 0.1))
    assert found.values[0] > found.values[1]
    assert found.ranking == [1, 0] and found.tied(0, 1) is False
    assert found.difference(1, 0)[1] > 0.1 > found.difference(1, 0)[0] >= 0


def test_missing_the_easy_pages_is_no_handicap():
    found = figures(pages(0.5, 1), pages(0.55, np.nan), pages(0.1, 0.1))
    assert found.values[1] < found.values[0] and found.ranking == [1, 0, 2]


def test_the_same_output_is_a_tie_whatever_is_missing():
    found = figures(pages(0.9, 0), pages(0.9, np.nan))
    assert found.tied(0, 1) and found.ranking == [0, 1]
    assert found.interval(1) == pytest.approx(figures(0.9 + NOISE).interval(0))


def test_without_shared_pages_nothing_is_tested():
    found = figures(pages(0.9, np.nan), pages(np.nan, 0.5))
    assert found.tied(0, 1) is None and found.difference(0, 1) is None
