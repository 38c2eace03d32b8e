"""Score outputs against a page's suggestions, and say how far each score may be off."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from sixway.content.alignment.letters import in_batches, in_portions
from sixway.model.calibration import Calibration
from sixway.model.classifier import choose
from sixway.model.guesses import Guess
from sixway.model.outline import Outline, numbered
from sixway.model.scopes import Values
from sixway.scoring.metrics import BETAS, Floats, f_scores
from sixway.scoring.page_words import PageWords
from sixway.scoring.words import spaced

RULES = 3
"""Raised whenever the same suggestions would give other scores, so that they are made again."""
# No unit is ever certain: the model is also wrong where it has no doubt.
_LEAST_DOUBT = 0.003


@dataclass(frozen=True)
class RawScores:
    chosen: np.ndarray
    terms: Floats
    """In the shape (BETAS, outputs, terms), to be combined by a calibration."""
    doubt: Floats
    """In the shape (BETAS, outputs, outputs): the errors' covariance, up to a factor."""
    counts: Floats
    unsure: float
    """One less the F1 that the model expects of its own suggestions."""

    def calibrated(self, calibration: Calibration) -> Guess:
        scores = np.einsum("bot,bt->bo", self.terms, calibration.coefficients).clip(0, 1)
        precision, recall = 1 - np.clip(calibration.shares, 0, 0.9) * self.unsure
        counts = self.counts * np.array([[precision], [1], [precision / recall]])
        return Guess(scores, self.doubt * np.reshape(calibration.noise, (-1, 1, 1)), counts)


def raw_scores(
    outline: Outline, chances: Values, outputs: Sequence[str], kept: Values
) -> RawScores:
    """The score of an output depends on its text alone, never on which extractor made it."""
    chosen = choose(chances, outline.unit_words)
    page = PageWords(outline.texts)
    batches = ("".join(map(spaced, in_portions(batch))) for batch in in_batches(outline.texts))
    lines = chain.from_iterable(batch.split("\n") for batch in batches)
    vocabulary, places, words = numbered(map(page.words, lines))
    bags, sizes = np.zeros((len(outputs), len(vocabulary) + 1)), []
    for row, output in zip(bags, outputs, strict=True):
        portions = in_portions(page.restated(output))
        bag = Counter(chain.from_iterable(page.words(spaced(some)) for some in portions))
        row[[vocabulary.get(word, -1) for word in bag]] = list(bag.values())
        sizes.append(bag.total())

    def counts(article: np.ndarray) -> Floats:
        wanted = np.bincount(places, np.repeat(article, words), bags.shape[1])
        shared = np.minimum(bags, wanted).sum(axis=1)
        return np.array([shared, sizes, np.full(len(sizes), wanted.sum() + 1e-6)])

    likely = counts(chances)
    soft, hard, expected = f_scores(likely), f_scores(counts(chosen)), likely[2, 0]
    unsure = 1 - 2 * (chances * chosen) @ words / (expected + chosen @ words)
    terms = [soft, hard, soft**2, hard**2, soft * unsure, hard * unsure, soft**2 * unsure]

    # How each score would move if a word of each unit changed sides. Outputs that keep the same
    # units err together, so the gap between them is surer than either score.
    weight = np.square(list(BETAS.values()))[:, None, None]
    slopes = ((1 + weight) * kept - weight * soft[..., None]) / (
        likely[1][:, None] + weight * expected
    )
    slopes *= likely[1][:, None] > 0
    variance = (chances * (1 - chances) + _LEAST_DOUBT) * words * expected
    doubt = (slopes * variance) @ slopes.swapaxes(1, 2)
    return RawScores(chosen, np.stack(terms, axis=-1), doubt, likely, float(unsure))
