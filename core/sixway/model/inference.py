"""Infer each contender's mean score from the model's guesses and whatever labels there are.

1. Replace. A measured page's score replaces its own estimate.
2. Correct. Pages are offered for labelling in a weighted random order, which is the *draw*. Once
   enough of it is labelled, the model's mean error on those pages corrects the others' estimates.
3. Spread. The variance blends the errors that were seen with those that the model expects. It is
   wider for pages and contenders on which the model's error has hardly been checked (`Unproven`).
4. Simulate. Draws from that distribution give the ranges, and each contender's chance to be best.

Nothing here touches the store, so the benchmarks simulate with the very code that users get.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixway.content.blocks import READING
from sixway.content.shells import DATA
from sixway.model.classifier import Calibration
from sixway.scoring.figures import DRAWS
from sixway.scoring.metrics import Floats
from sixway.scoring.settling import SETTLING_MARGIN, SETTLING_RISK
from sixway.vocabulary import KIND_CODES

Mask = NDArray[np.bool_]

MIN_DRAWN = 10
"""With fewer drawn pages, a label replaces its own page's estimate and corrects no other."""
MOST_SKIPPED = 0.2
"""The share of the drawn pages that may be left unlabelled before the draw counts as abandoned."""

# Errors have long tails, which a few labelled pages tend to miss. So their variance is blended
# with what the model expects, which counts as this many pages, and never as less than this share.
_PRIOR_PAGES, _LEAST_PRIOR = 10, 0.4
_MODEL_FREEDOM = 20

ENOUGH_SITES = 20
"""A language or kind of page is proven once the model was checked on this many sites of it."""
FEW_UNITS, MANY_UNITS = 20, 2000

LANGUAGE = "language "
IN_DATA, RUBY, BARE, HUGE = DATA, READING, "few units", "many units"
EARLIER = "earlier model"
"""Pages whose estimates an earlier model made. Today's calibration does not speak for those."""


class SharedError(NamedTuple):
    """A further error of the model, which is the same on all of these pages."""

    pages: Mask
    covariance: Floats


@dataclass(frozen=True)
class Evidence:
    """What is guessed and what is measured about each page. Pages are along the first axis."""

    guessed: Floats
    errors: Floats
    """Each contender's estimated score, and the covariance of these estimates' errors."""
    sites: NDArray[np.intp]
    same_site: float
    any_site: float
    """How errors correlate within a site, and between sites."""
    measured: Mask
    actual: Floats
    """The measured scores. They mean nothing where a page is not measured."""
    came_labelled: Mask
    """Measured pages that no draw chose. They speak for themselves only."""
    accepted: Mask
    """Measured pages whose labels are the suggestions, unchanged."""
    rates: Floats
    keys: Floats
    """Pages are labelled in the order of their keys, which are exponential with these rates."""
    shared: Sequence[SharedError] = ()

    def where(self, chosen: np.ndarray) -> "Evidence":
        """Return the evidence about the chosen pages only."""
        arrays: dict[str, Any] = {
            k: v[chosen] for k, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        shared = [SharedError(pages[chosen], covariance) for pages, covariance in self.shared]
        return replace(self, **arrays, shared=shared)


@dataclass(frozen=True)
class Belief:
    """What the evidence says about the contenders' mean scores."""

    values: Floats
    """Each contender's mean score."""
    draws: Floats
    """In the shape (draws, contenders): what labelling every page might measure."""
    open_pages: int
    """How many pages are still estimated."""
    drawn: int
    """How many of the drawn pages are labelled."""
    corrected: bool = False
    """Whether the drawn pages have corrected the estimates of the others."""
    checked: bool = False
    """Whether labels carry enough of the weight for a choice to count as settled."""

    def among(self, columns: np.ndarray) -> "Belief":
        """Return the belief about the contenders in these columns only."""
        return replace(self, values=self.values[columns], draws=self.draws[:, columns])

    @property
    def leader(self) -> int:
        """The column of the contender with the highest score."""
        return int(self.values.argmax())

    @property
    def intervals(self) -> Floats:
        """The low and the high end of each contender's 95% range."""
        return np.quantile(self.draws, [0.025, 0.975], axis=0).T.clip(0, 1)

    @property
    def chances(self) -> Floats:
        """Each contender's chance of being best. Those with the same output share theirs."""
        best = self.draws >= self.draws.max(axis=1, keepdims=True) - 1e-5
        return (best / best.sum(axis=1, keepdims=True)).mean(axis=0)

    @property
    def settled(self) -> bool:
        """Whether more labels would be unlikely to put another clearly ahead of the leader."""
        beaten = self.draws.max(axis=1) - self.draws[:, self.leader] > SETTLING_MARGIN
        return self.checked and bool(beaten.mean() < SETTLING_RISK)


@dataclass(frozen=True)
class Unproven:
    """The pages and contenders on which the model's error has hardly been checked."""

    groups: dict[str, Mask]
    """The pages of each language and kind that is not proven."""
    strangers: Mask
    """The contenders that are none of the six on which the model was trained."""

    def errors(self, errors: Floats, calibration: Calibration) -> list[SharedError]:
        """Return a further error for each group and each stranger.

        A group's error is spread over the contenders as its pages' own `errors` are, so those
        that keep the same text still err together.
        """
        found = []
        for group, pages in self.groups.items():
            is_kind = group in (IN_DATA, RUBY, BARE, HUGE)
            size = calibration.unproven_kind if is_kind else calibration.unproven_language
            shape = errors[pages].sum(axis=0)
            found.append(SharedError(pages, shape * size**2 / (shape.diagonal().mean() or 1)))
        if self.strangers.any():
            everywhere = np.ones(len(errors), bool)
            found.append(SharedError(everywhere, np.diag(self.strangers * calibration.stranger**2)))
        return found


def infer(evidence: Evidence) -> Belief:
    """Return the contenders' mean scores, and what labelling every page might make of them.

    This is prediction-powered inference: the estimates are corrected by their errors on a random
    draw.
    """
    count = len(evidence.measured)
    total = np.where(evidence.measured[:, None], evidence.actual, evidence.guessed).sum(axis=0)
    drawn, rest, threshold = _draw_so_far(evidence)
    labelled = int((drawn & evidence.measured).sum())
    open_rest = rest & ~evidence.measured
    open_pages = int((~evidence.measured).sum())
    # Where people have mostly picked their own pages, the draw says little about what is left.
    if labelled < MIN_DRAWN or not rest.any() or 2 * open_rest.sum() < rest.sum():
        covariance = _model_error(evidence, ~evidence.measured) / count**2
        draws = _draws(total / count, covariance, _MODEL_FREEDOM)
        checked_pages = evidence.measured.sum() - evidence.accepted.sum() / 2
        mostly = checked_pages / count >= 1 - MOST_SKIPPED
        return Belief(total / count, draws, open_pages, labelled, checked=bool(mostly))

    # Each drawn page stands for more of the rest, the less likely it was to be drawn.
    misses = np.where(evidence.measured[:, None], evidence.actual - evidence.guessed, 0)
    inclusion = -np.expm1(-evidence.rates[drawn] * threshold)
    stands_for = 1 / inclusion - 1 + 1e-12
    scale = rest.sum() / stands_for.sum()
    bias = stands_for @ misses[drawn] / stands_for.sum()
    total += rest.sum() * bias - misses[rest].sum(axis=0)

    weights = scale**2 * stands_for / inclusion
    deviations = misses[drawn] - bias
    seen = (weights * deviations.T) @ deviations * labelled / (labelled - 1)
    expected = np.tensordot(weights, evidence.errors[drawn], 1)
    # A skipped page checks nothing, and a suggestion accepted as it stood may not have been read.
    # For their share of the draw, the model's own error stays.
    unchecked = stands_for @ (evidence.accepted | ~evidence.measured)[drawn] / stands_for.sum()
    own_share = min(labelled / (labelled + _PRIOR_PAGES), 1 - _LEAST_PRIOR)
    variance = own_share * seen + (1 - own_share * (1 - unchecked)) * expected
    skipped = drawn & ~evidence.measured
    variance += unchecked**2 * _model_error(evidence, open_rest) + _model_error(evidence, skipped)
    values = (total / count).clip(0, 1)
    draws = _draws(values, variance / count**2, labelled + _PRIOR_PAGES - 1)
    checked = labelled - (drawn & evidence.accepted).sum() / 2 >= MIN_DRAWN
    return Belief(values, draws, open_pages, labelled, True, bool(checked))


def draw_rates(guessed: Floats, errors: Floats) -> Floats:
    """Return each page's weight in the draw.

    It is high where the model is unsure of the gaps between the likely winners.
    """
    means = guessed.mean(axis=0)
    rivalry = np.exp((means - means.max()) / 0.05)
    rivalry /= rivalry.sum()
    gaps = np.diag(rivalry) - np.outer(rivalry, rivalry)
    spread = np.sqrt(np.tensordot(errors, gaps + 0.2 * np.diag(rivalry)).clip(0))
    # Every page keeps a fair chance, since the model is sometimes wrong where it is sure.
    return 0.3 + 0.7 * spread / (spread.mean() + 1e-12)


def groups_of(language: str, kinds: str) -> list[str]:
    """Return the groups that a page is in: its language, and any unusual kinds of page."""
    unusual = {
        IN_DATA: KIND_CODES[DATA] in kinds,
        RUBY: KIND_CODES[READING] in kinds,
        BARE: len(kinds) < FEW_UNITS,
        HUGE: len(kinds) > MANY_UNITS,
    }
    return [LANGUAGE + language, *(name for name, applies in unusual.items() if applies)]


def unproven_groups(pages: Iterable[list[str]], checked: Mapping[str, int]) -> dict[str, Mask]:
    """Return the pages of each group that was checked on too few sites.

    `pages` has each page's groups, and `checked` the number of sites for each group.
    """
    pages = list(pages)
    found = defaultdict[str, Mask](lambda: np.zeros(len(pages), bool))
    for place, groups in enumerate(pages):
        for group in groups:
            if checked.get(group, 0) < ENOUGH_SITES:
                found[group][place] = True
    return dict(found)


def _draw_so_far(evidence: Evidence) -> tuple[Mask, Mask, float]:
    """Return the pages that the draw has reached, those beyond them, and the first key beyond."""
    pool = np.flatnonzero(~evidence.came_labelled)
    order = pool[np.argsort(evidence.keys[pool])]
    done = evidence.measured[order]
    kept_up = done & (np.cumsum(~done) <= MOST_SKIPPED * np.arange(1, len(done) + 1))
    reached = np.flatnonzero(kept_up).max(initial=-1) + 1
    drawn = np.zeros(len(evidence.keys), bool)
    drawn[order[:reached]] = True
    threshold = evidence.keys[order[reached]] if reached < len(order) else np.inf
    return drawn, ~drawn & ~evidence.came_labelled, float(threshold)


def _model_error(evidence: Evidence, pages: Mask) -> Floats:
    """Return the covariance of the error in these pages' total.

    It does not average out within a site.
    """
    sites = evidence.sites[pages]
    site_mates = np.bincount(sites)[sites] - 1
    others = len(sites) - 1
    factors = (
        1 + max(evidence.same_site - evidence.any_site, 0) * site_mates + evidence.any_site * others
    )
    shared = sum(
        float(np.sum(some & pages)) ** 2 * covariance for some, covariance in evidence.shared
    )
    return np.tensordot(factors, evidence.errors[pages], 1) + shared


def _draws(values: Floats, covariance: Floats, freedom: int) -> Floats:
    """Draw from Student's t distribution around the values, the same way every time."""
    random = np.random.default_rng(0)
    normal = random.standard_normal((DRAWS // 2, len(values)))
    normal *= np.sqrt(freedom / random.chisquare(freedom, (DRAWS // 2, 1)))
    sizes, directions = np.linalg.eigh(covariance)
    errors = normal @ (directions * np.sqrt(sizes.clip(0))) @ directions.T
    return values + np.vstack([errors, -errors])
