"""Fit the step from raw scores to estimates, and measure the errors that remain."""

from collections.abc import Sequence

import numpy as np

from benchmarks.suggestions.corpus import Example
from sixway.model.calibration import Calibration
from sixway.model.scores import RawScores
from sixway.scoring.metrics import Floats, ratio

LEAST_SHARED_ERROR = 0.05
"""A judgement, not a measurement: no one's idea of main content is exactly WCXB's, and that part
of the error does not average out over pages."""


def calibrate(pages: Sequence[Example], raw: Sequence[RawScores]) -> Calibration:
    """`raw` must come from models that had not seen these sites."""
    measured = np.stack([page.measured for page in pages], axis=1)
    terms = np.stack([scores.terms for scores in raw], axis=1)
    doubt = np.stack([scores.doubt for scores in raw], axis=1)
    coefficients, noise, errors = [], [], []
    for wanted, given, covariance in zip(measured, terms, doubt, strict=True):
        fitted = np.linalg.lstsq(given.reshape(wanted.size, -1), wanted.ravel())[0]
        errors.append(wanted - (given @ fitted).clip(0, 1))
        coefficients.append(fitted.round(5).tolist())
        noise.append(round(_noise(errors[-1], covariance), 5))
    by_type = _correlation(errors[0], [page.page_type for page in pages])
    return Calibration(
        coefficients,
        noise,
        [_flattery(pages, raw, whole) for whole in (1, 2)],
        round(_correlation(errors[0], [page.site for page in pages]), 3),
        round(max(by_type, LEAST_SHARED_ERROR), 3),
    )


def _flattery(pages: Sequence[Example], raw: Sequence[RawScores], whole: int) -> float:
    """What makes the mean share of the returned (1) or the wanted (2) words come out right."""
    guessed = np.array([ratio(scores.counts[0], scores.counts[whole]) for scores in raw])
    measured = np.array([ratio(page.counts[0], page.counts[whole]) for page in pages])
    unsure = np.array([[scores.unsure] for scores in raw])
    return round(float(np.nansum(guessed - measured) / np.nansum(guessed * unsure)), 5)


def _noise(errors: Floats, doubt: Floats) -> float:
    """Large enough both for the scores themselves and for the gaps between them."""
    gaps = np.eye(errors.shape[1]) - 1 / errors.shape[1]
    factors = (
        np.square(errors @ view).sum() / np.trace(view @ doubt.sum(axis=0) @ view)
        for view in (np.eye(len(gaps)), gaps)
    )
    return float(max(factors))


def _correlation(errors: Floats, groups: Sequence[str]) -> float:
    """Between two pages of one group, each page counting once however large its group."""
    group = np.unique(groups, return_inverse=True)[1]
    sums = np.array([np.bincount(group, column) for column in errors.T]).T
    others = np.bincount(group)[group] - 1
    own, rest = errors[others > 0], (sums[group] - errors)[others > 0]
    return float((own * rest / others[others > 0, None]).sum() / np.square(own).sum())
