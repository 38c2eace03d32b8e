"""Score outputs against a page's suggestions, and say how far each score may be off.

1. Count. Each output is scored against three articles: the units that the model chose (*hard*), all
   units weighted by their chances (*soft*), and the same with the chances sharpened (*bold*).
2. Describe. Those scores, and signs of how easy the page is, make the terms of a correction.
3. Doubt. The chances give the covariance of the scores' errors, up to a factor.
4. Calibrate. Coefficients that were fitted on labelled pages turn all this into a `Guess`, which is
   what is stored.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np

from sixway.content.text import in_portions, spaced
from sixway.model.classifier import Calibration, choose
from sixway.model.features import Values
from sixway.model.outline import Outline
from sixway.scoring.counts import PageWords
from sixway.scoring.metrics import BETAS, Floats, f_scores

RULES = 5
"""Raised whenever the same suggestions would give other scores, so that they are made again."""
# No unit is ever certain: the model is also wrong where it has no doubt.
_LEAST_DOUBT = 0.003
_SHORT_ARTICLE = 200
_GAPS_WEIGH = 8
# A correction leaves this much of the model's doubt, so that no estimate is perfect by rounding.
_DOUBT_KEPT = 0.05


@dataclass(frozen=True)
class Guess:
    """What is estimated about each contender on one page, or on many along a further first axis."""

    scores: Floats
    """In the shape (BETAS, contenders)."""
    errors: Floats
    """In the shape (BETAS, contenders, contenders): the covariance of the scores' errors."""
    counts: Floats
    """In the shape (3, contenders): the expected shared, returned and wanted words."""

    def packed(self) -> bytes:
        """Return one page's guess as the bytes that are stored."""
        rows = [self.scores, self.counts, *self.errors]
        return np.concatenate(rows).astype("<f4").tobytes()


@dataclass(frozen=True)
class RawScores:
    """The outputs' scores on one page, before calibration."""

    chosen: np.ndarray
    """For each unit, whether it is suggested as article."""
    plain: Floats
    soft: Floats
    """Each output's `ratios` against the chosen units, and against all units by their chances."""
    terms: Floats
    """In the shape (ratios, outputs, terms), which a calibration combines into a correction."""
    doubt: Floats
    """In the shape (BETAS, outputs, outputs): the errors' covariance, up to a factor."""
    signs: Floats
    """What that factor depends on."""
    returned: Floats
    expected: float
    """The words of each output, and those that the article is expected to have."""

    def calibrated(self, calibration: Calibration) -> Guess:
        """Return the corrected scores, with their errors and the counts that they imply."""
        correction = np.einsum("bot,bt->bo", self.terms, calibration.coefficients)
        least = _DOUBT_KEPT * self.soft
        corrected = (self.plain + correction).clip(least, least + 1 - _DOUBT_KEPT)
        scores, (precision, recall) = np.split(corrected, [len(BETAS)])
        right = precision * self.returned * (recall > 0)
        wanted = np.divide(right, recall, out=np.full(len(right), self.expected), where=right > 0)
        noise = np.exp(np.array(calibration.noise) @ self.signs)[:, None, None]
        return Guess(scores, self.doubt * noise, np.array([right, self.returned, wanted]))


def raw_scores(
    outline: Outline, chances: Values, outputs: Sequence[str], kept: Values, six: Values | None
) -> RawScores:
    """Score each output against the model's chances for a page's units.

    `kept` is the share of each unit that each output has, and `six` is the same for the six, if
    they ran. The score of an output depends on its text alone, never on which extractor made it.
    """
    chosen = choose(chances, outline.unit_words)
    words = outline.unit_words
    bags, sizes = _bags_of_words(outline, outputs)

    def counts(article: np.ndarray) -> Floats:
        """Return the shared, returned and wanted words, given each unit's weight in the article."""
        wanted = np.bincount(outline.words, np.repeat(article, words), bags.shape[1])
        shared = np.minimum(bags, wanted).sum(axis=1)
        return np.array([shared, sizes, np.full(len(sizes), wanted.sum() + 1e-6)])

    likely = counts(chances)
    returned, expected = likely[1], likely[2, 0]
    soft = ratios(likely)
    hard = ratios(counts(chosen))
    bold = ratios(counts(chances**2 / (chances**2 + (1 - chances) ** 2)))
    # What tells an easy page from a hard one. The first is one less the F1 that the model
    # expects of its own suggestions.
    unsure = max(1 - 2 * (chances * chosen) @ words / (expected + chosen @ words), 0)
    news, article = outline.head.is_news, outline.head.is_article
    short = _SHORT_ARTICLE / (_SHORT_ARTICLE + chosen @ words)
    ease = news, article, short, _agreement(six, words), _unbroken(chosen, words)
    terms = [t * by for t in (soft - hard, bold - hard, hard, hard**2) for by in (1, unsure)]
    terms += [t * by for t in (soft - hard, hard, hard * unsure) for by in ease]

    # How each score would move if a word of each unit changed sides. Outputs that keep the same
    # units err together, so the gap between them is surer than either score.
    weight = np.square(list(BETAS.values()))[:, None, None]
    slopes = ((1 + weight) * kept - weight * soft[: len(BETAS), :, None]) / (
        returned[:, None] + weight * expected
    )
    slopes *= returned[:, None] > 0
    variance = (chances * (1 - chances) + _LEAST_DOUBT) * words * expected
    doubt = (slopes * variance) @ slopes.swapaxes(1, 2)
    signs = np.array([1, np.log(unsure + 0.01), news, article, short])
    return RawScores(chosen, hard, soft, np.stack(terms, -1), doubt, signs, returned, expected)


def ratios(counts: Floats) -> Floats:
    """Return an F-score for each of BETAS, precision and recall, as rows.

    `counts` has rows for the shared, returned and wanted words.
    """
    return np.vstack([f_scores(counts), counts[0] / np.maximum(counts[1:], 1e-6)])


def unpacked(packed: Sequence[bytes], contenders: int) -> Guess:
    """Read several pages' stored guesses as one, with the pages along the first axis."""
    rows = np.frombuffer(b"".join(packed), "<f4").astype(np.float64)
    rows = rows.reshape(len(packed), -1, contenders)
    scores, counts, errors = np.split(rows, [len(BETAS), len(BETAS) + 3], axis=1)
    return Guess(scores, errors.reshape(len(packed), -1, contenders, contenders), counts)


def _bags_of_words(outline: Outline, outputs: Sequence[str]) -> tuple[Floats, list[int]]:
    """Return how often each output has each word of the page, and how many words it has in all."""
    page = PageWords(outline.texts)
    vocabulary = outline.vocabulary
    bags = np.zeros((len(outputs), len(vocabulary) + 1))  # The last column is for other words.
    sizes = []
    for row, output in zip(bags, outputs, strict=True):
        portions = in_portions(page.restated(output))
        bag = Counter(chain.from_iterable(page.words(spaced(some)) for some in portions))
        row[[vocabulary.get(word, -1) for word in bag]] = list(bag.values())
        sizes.append(bag.total())
    return bags, sizes


def _unbroken(chosen: np.ndarray, words: np.ndarray) -> float:
    """Return nearly 1 if the chosen units are one stretch of the page, and less for each gap."""
    units = np.flatnonzero(chosen)
    share = words[units].sum() / max(words[units[0] : units[-1] + 1].sum(), 1)
    return float(share**_GAPS_WEIGH)


def _agreement(six: Values | None, words: np.ndarray) -> float:
    """Return the mean F1 of each extractor's words against each other's."""
    if six is None:
        return 0.0
    sizes = six @ words
    pairs = combinations(range(len(six)), 2)
    both = [np.minimum(six[a], six[b]) @ words / (sizes[a] + sizes[b] + 1e-9) for a, b in pairs]
    return 2 * float(np.mean(both))
