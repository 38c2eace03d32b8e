"""Fit the whole model to some pages, and suggest labels for pages of sites that it has not seen."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from benchmarks.suggestions.corpus import Example
from benchmarks.suggestions.lexicons import fit_lexicons, unit_weights
from benchmarks.suggestions.networks import fit_network, fit_scale
from sixway.model.calibration import PAGE_ONLY, WITH_SIX
from sixway.model.classifier import Model, shares_kept
from sixway.model.lexicon import Lexicon
from sixway.model.scopes import Values
from sixway.model.scores import RawScores, raw_scores

FOLDS = 5
VARIANTS = (WITH_SIX, PAGE_ONLY)
UNREAD_SHARE = 0.12
"""Nearly all of WCXB is English. On this share of pages the words are withheld, and on as many the
class names, so that the model copes with other languages and with generated names."""

_UNKNOWN = Lexicon(np.zeros(1, np.uint32), np.zeros((2, 1), np.float32))


def folds_of(pages: Sequence[Example], salt: str) -> np.ndarray:
    return np.array([crc32(f"{salt}{page.site}".encode()) % FOLDS for page in pages])


def fit_model(pages: Sequence[Example], seed: int = 0) -> Model:
    random, folds = np.random.default_rng(seed), folds_of(pages, "lexicon")
    columns, labels, weights = [], [], []
    for fold in range(FOLDS):
        # The networks must see the lexicons as they work on other sites than their own.
        known = fit_lexicons([page for page, f in zip(pages, folds, strict=True) if f != fold])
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
    return Model(fit_lexicons(pages), scale, networks)


def cross_validate(pages: Sequence[Example]) -> dict[str, list[RawScores]]:
    """Each page is scored by a model that saw no page of its site, in lexicons or in networks."""
    folds = folds_of(pages, "")
    models = [
        fit_model([page for page, f in zip(pages, folds, strict=True) if f != fold])
        for fold in range(FOLDS)
    ]
    return {
        variant: [scored(models[f], variant, page) for page, f in zip(pages, folds, strict=True)]
        for variant in VARIANTS
    }


def scored(model: Model, variant: str, page: Example) -> RawScores:
    kept = shares_kept(page.amounts, len(page.article))
    chances = model.chances(page.outline, kept if variant == WITH_SIX else None)
    return raw_scores(page.outline, chances, page.outputs, kept)


def _sample(page: Example, random: np.random.Generator) -> tuple[np.ndarray, Values]:
    """The units that matter most, a share of the others, and weights that make up for the rest."""
    cost = unit_weights(page)
    weights = cost**0.6 * min(cost.sum(), 3) / (cost**0.6).sum()
    chances = np.minimum(weights * np.where(page.kept.any(axis=0) | page.article, 150, 60), 1)
    units = np.flatnonzero(random.random(len(chances)) < chances)
    return units, (weights / chances)[units]
