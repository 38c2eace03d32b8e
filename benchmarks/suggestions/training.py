"""Fit the whole model to some pages, and suggest labels for pages of sites that it has not seen."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from benchmarks.suggestions.corpus import Example
from benchmarks.suggestions.derived import TEASERS
from benchmarks.suggestions.lexicons import fit_lexicons, unit_weights
from benchmarks.suggestions.networks import fit_network, fit_scale
from sixway.extractors import EXTRACTORS
from sixway.model.classifier import PAGE_ONLY, WITH_SIX, Model
from sixway.model.estimates import RawScores, raw_scores
from sixway.model.features import Lexicon, Lexicons, Values

FOLDS = 5
DESIGN_FOLDS = 3
"""Designs are compared on the first folds only, so that the others can check the choice."""
VARIANTS = (WITH_SIX, PAGE_ONLY)
UNREAD_SHARE = 0.12
"""Most pages are in English. On this share of pages the words are withheld, and on as many the
class names, so that the model copes with other languages and with generated names."""
TEASER_WEIGHT = 0.4

_UNKNOWN = Lexicon(np.zeros(1, np.uint32), np.zeros((2, 1), np.float32))


def folds_of(pages: Sequence[Example], salt: str = "held") -> np.ndarray:
    """Return each page's fold. The pages of one site share one."""
    return np.array([crc32(f"{salt}{page.site}".encode()) % FOLDS for page in pages])


def fit_model(pages: Sequence[Example], seed: int = 0) -> Model:
    """Fit the lexicons and the networks to these pages."""
    random, folds = np.random.default_rng(seed), folds_of(pages, "lexicon")
    columns, labels, weights = [], [], []
    for fold in range(FOLDS):
        # The networks must see the lexicons as they work on other sites than their own.
        known = _lexicons([page for page, f in zip(pages, folds, strict=True) if f != fold])
        for page in (page for page, f in zip(pages, folds, strict=True) if f == fold):
            lexicons = known
            if random.random() < UNREAD_SHARE:
                lexicons = lexicons._replace(words=_UNKNOWN, phrases=_UNKNOWN)
            if random.random() < UNREAD_SHARE:
                lexicons = lexicons._replace(names=_UNKNOWN)
            units, weight = _sample(page, random)
            read = lexicons.features(page.outline, page.scopes)
            columns.append(np.vstack([page.page_features, read, page.vote_features])[:, units])
            labels.append(page.article[units])
            weights.append(weight)
    features, targets = np.hstack(columns), (np.concatenate(labels), np.concatenate(weights))
    scale = fit_scale(features)
    inputs = scale.inputs(features)
    networks = {
        WITH_SIX: fit_network(inputs, *targets, seed),
        PAGE_ONLY: fit_network(inputs[:, : -len(pages[0].vote_features)], *targets, seed),
    }
    return Model(_lexicons(pages), scale, networks)


def scored(model: Model, variant: str, page: Example) -> RawScores:
    """Return the model's raw scores for each of a page's outputs."""
    six = page.kept[: len(EXTRACTORS)] if variant == WITH_SIX else None
    return raw_scores(page.outline, model.chances(page.outline, six), page.outputs, page.kept, six)


def _lexicons(pages: Sequence[Example]) -> Lexicons:
    return fit_lexicons([page for page in pages if page.corpus != TEASERS])


def _sample(page: Example, random: np.random.Generator) -> tuple[np.ndarray, Values]:
    """The units that matter most, a share of the others, and weights that make up for the rest."""
    cost = unit_weights(page)
    weights = cost**0.6 * min(cost.sum(), 3) / ((cost**0.6).sum() + 1e-9)
    weights *= TEASER_WEIGHT if page.corpus == TEASERS else 1
    chances = np.minimum(weights * np.where(page.kept.any(axis=0) | page.article, 150, 60), 1)
    units = np.flatnonzero(random.random(len(chances)) < chances)
    return units, weights[units] / chances[units]
