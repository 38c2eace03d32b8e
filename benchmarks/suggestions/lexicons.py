"""Learn what names, words and phrases say about a unit. Each site has one limited vote a key."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from benchmarks.suggestions.corpus import Example
from sixway.model.features import Lexicon, Lexicons, Values, phrase_keys, running

# For names, words and phrases: the weight at which a site's vote is full, the number of neutral
# votes that every key starts with, and the fewest sites on which a key must occur.
_RULES = ((0.02, 4.0, 3), (0.03, 8.0, 6), (0.002, 3.0, 3))

Evidence = tuple[np.ndarray, Values]
"""Keys, and for each its weight and its two weighted surprises."""


@cache
def unit_weights(page: Example) -> Values:
    """Roughly what a wrong label on each unit would cost the page's F1."""
    words = page.words + 0.5
    if page.reference.text is None:
        # Snippets label a few units, so the six say how long the article is.
        return page.labelled * words / (words @ page.kept.mean(axis=0) + 0.03 * words.sum() + 30)
    return words / (words @ page.article + 0.03 * words.sum() + 30)


def fit_lexicons(pages: Sequence[Example]) -> Lexicons:
    """Learn all the lexicons from these pages."""
    sites = np.unique([page.site for page in pages], return_inverse=True)[1]
    evidence = zip(*map(_evidence, pages), strict=True)
    return Lexicons(*(_fit(e, sites, *rule) for e, rule in zip(evidence, _RULES, strict=True)))


def _fit(
    evidence: Sequence[Evidence], sites: np.ndarray, full: float, neutral: float, fewest: int
) -> Lexicon:
    keys = [(k.astype(np.int64) << 20) + s for (k, _), s in zip(evidence, sites, strict=True)]
    pairs, sums = _summed(np.concatenate(keys), np.hstack([values for _, values in evidence]))
    votes = sums / np.maximum(sums[0], full)
    found, totals = _summed(pairs >> 20, np.vstack([votes, np.ones(len(pairs))]))
    scores = (totals[1:3] / (totals[0] + neutral)).astype(np.float16).astype(np.float32)
    common = totals[3] >= fewest
    return Lexicon(found[common].astype(np.uint32), scores[:, common])


@cache
def _evidence(page: Example) -> list[Evidence]:
    outline, scopes, weights = page.outline, page.scopes, unit_weights(page)
    guess = 0.05 + 0.9 * np.minimum(page.kept.mean(axis=0) * 1.4, 1)
    by_unit = np.array([weights, weights * (page.article - 0.5), weights * (page.article - guess)])
    elements, totals = outline.elements, np.array([running(row) for row in by_unit])
    telling = (scopes.element_chars < 0.8 * scopes.running[-1])[elements.name_owner]
    owners = elements.name_owner[telling]
    by_name = totals[:, elements.end[owners]] - totals[:, elements.start[owners]]
    by_word = (by_unit / np.sqrt(page.words + 1))[:, outline.word_owner]
    return [
        _summed(elements.names[telling], by_name),
        _summed(outline.word_keys[outline.words], by_word),
        _summed(phrase_keys(outline), by_unit),
    ]


def _summed(keys: np.ndarray, values: Values) -> Evidence:
    found, places = np.unique(keys, return_inverse=True)
    return found, np.array([np.bincount(places, row, len(found)) for row in values])
