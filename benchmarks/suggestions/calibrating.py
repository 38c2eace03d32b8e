"""Fit the step from raw scores to estimates, and measure the errors that remain."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from benchmarks.suggestions.corpus import Example
from benchmarks.suggestions.derived import TEASERS
from benchmarks.suggestions.training import TEASER_WEIGHT
from sixway.extractors import EXTRACTORS
from sixway.model.classifier import Calibration
from sixway.model.estimates import RawScores, ratios
from sixway.model.inference import LANGUAGE, groups_of, unproven_groups
from sixway.scoring.metrics import BETAS, Floats

Scored = Sequence[tuple[Example, RawScores]]
"""Pages with a reference text, each scored by a model that had not seen its site."""

# These are judgements, since no measurement on these corpora can show how others differ.
LEAST_SHARED_ERROR = 0.01
"""The correlation between any pages: no one's idea of main content is exactly the corpora's."""
LEAST_UNPROVEN_ERROR, LEAST_STRANGER_ERROR = 0.04, 0.01

_WEIGHTS = {"wcxb": 1.0, TEASERS: TEASER_WEIGHT}
_NEWS_WEIGHT, _RIDGE = 2.0, 0.1


def calibrate(scored: Scored, strangers: Scored = ()) -> Calibration:
    """Fit the step from raw scores to estimates, and measure its errors."""
    coefficients = _coefficients([(page, raw) for page, raw in scored if not page.doubtful])
    noise = [[0.0] * len(scored[0][1].signs)] * len(BETAS)
    bare = Calibration(coefficients, noise, 0, 0, 0, 0, 0)
    errors = _errors(scored, bare)
    doubt = np.stack([raw.doubt for _, raw in scored], axis=1)
    signs = np.array([raw.signs for _, raw in scored])
    noise = [_noise(*each, signs) for each in zip(errors, doubt, strict=True)]

    real = [page.corpus != TEASERS for page, _ in scored]
    pages, errors = [page for page, _ in compress(scored, real)], errors[0, real]
    by_type = _correlation(errors, [page.corpus + page.page_type for page in pages])
    groups = unproven_groups(map(groups_of_page, pages), checked_sites(pages))
    languages = [errors[groups.pop(name)] for name in list(groups) if name.startswith(LANGUAGE)]
    return Calibration(
        coefficients,
        noise,
        round(_correlation(errors, [page.site for page in pages]), 3),
        round(max(by_type, LEAST_SHARED_ERROR), 3),
        _shared(languages),
        _shared([errors[kind] for kind in groups.values()]),
        round(max(_unfairness(strangers, bare), LEAST_STRANGER_ERROR), 3),
    )


def checked_sites(pages: Sequence[Example]) -> dict[str, int]:
    """Count the sites on which the model was checked, for each group of pages."""
    real = (page for page in pages if page.corpus != TEASERS)
    pairs = {(group, page.site) for page in real for group in groups_of_page(page)}
    return dict(sorted(Counter(group for group, _ in pairs).items()))


def groups_of_page(page: Example) -> list[str]:
    """Return the groups that a page is in, such as its language."""
    return groups_of(page.language, page.outline.kinds)


def _coefficients(scored: Scored) -> list[list[float]]:
    roots = np.sqrt([[_WEIGHTS.get(page.corpus, _NEWS_WEIGHT)] for page, _ in scored])
    wanted = np.stack([ratios(page.counts) - raw.plain for page, raw in scored], axis=1) * roots
    terms = np.stack([raw.terms for _, raw in scored], axis=1) * roots[..., None]
    terms = terms.reshape(len(terms), -1, terms.shape[-1])
    square = terms.mT @ terms + _RIDGE * np.eye(terms.shape[-1])
    fitted = np.linalg.solve(square, terms.mT @ wanted.reshape(len(terms), -1, 1))
    return list(fitted[..., 0].round(5).tolist())


def _errors(scored: Scored, calibration: Calibration) -> Floats:
    """In the shape (BETAS, pages, outputs)."""
    return np.stack([raw.calibrated(calibration).scores - p.measured for p, raw in scored], axis=1)


def _noise(errors: Floats, doubt: Floats, signs: Floats) -> list[float]:
    """A Poisson regression, so that easy and hard pages each get the variance that they show.

    It is made large enough for the gaps between the scores too.
    """
    seen, expected = np.square(errors).sum(axis=1), np.einsum("poo->p", doubt)
    fitted = np.zeros(signs.shape[1])
    for _ in range(30):
        said = expected * np.exp(signs @ fitted)
        slope = signs.T @ (seen - said) - _RIDGE * fitted
        fitted += np.linalg.solve((signs.T * said) @ signs + _RIDGE * np.eye(len(fitted)), slope)
    gaps = np.eye(errors.shape[1]) - 1 / errors.shape[1]
    said = np.exp(signs @ fitted) @ np.einsum("pab,ab->p", doubt, gaps)
    fitted[0] += np.log(max(np.square(errors @ gaps).sum() / said, 1))
    return list(fitted.round(5).tolist())


def _unfairness(strangers: Scored, calibration: Calibration) -> float:
    """By how much a stranger's mean error typically differs from the six's on the same pages."""
    if not strangers:
        return 0.0
    six, others = np.split(_errors(strangers, calibration)[0].mean(axis=0), [len(EXTRACTORS)])
    return float(np.sqrt(np.square(others - six.mean()).mean()))


def _shared(groups: Sequence[Floats]) -> float:
    """The error that a group's pages have in common: the root of a pair's mean product."""
    products = sum(np.mean(np.square(e.sum(axis=0)) - np.square(e).sum(axis=0)) for e in groups)
    pairs = sum(len(errors) * (len(errors) - 1) for errors in groups)
    return round(math.sqrt(max(float(products) / (pairs or 1), LEAST_UNPROVEN_ERROR**2)), 3)


def _correlation(errors: Floats, groups: Sequence[str]) -> float:
    """Between two pages of one group, each page counting once however large its group."""
    group = np.unique(groups, return_inverse=True)[1]
    sums = np.array([np.bincount(group, column) for column in errors.T]).T
    others = np.bincount(group)[group] - 1
    own, rest = errors[others > 0], (sums[group] - errors)[others > 0]
    return float((own * rest / others[others > 0, None]).sum() / np.square(own).sum())
