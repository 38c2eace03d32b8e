"""What each unit is written with, counted so that it means the same in every script."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sixway.content.alignment.letters import code_points, in_batches

DIGIT, CAPITAL, STOP, COMMA, CURRENCY, DIVIDER, QUOTE, IDEOGRAPH, KANA, HANGUL = range(10)
NO_ENDING, SENTENCE, QUESTION, COLON, ELLIPSIS = range(5)

_STOPS = ".!?。．！？।॥۔؟։።။។"
_CATEGORIES = {"Nd": DIGIT, "Lu": CAPITAL, "Sc": CURRENCY}
_MEMBERS = {STOP: _STOPS, COMMA: ",;，、；،؛", DIVIDER: "|｜•·©›→", QUOTE: '"“”„«»「」『』'}
_RANGES = {IDEOGRAPH: (0x3400, 0xA000), KANA: (0x3040, 0x3100), HANGUL: (0xAC00, 0xD7A4)}
# About how many characters of English say as much as one of these.
_WORTH = {IDEOGRAPH: 3.2, KANA: 1.7, HANGUL: 2.3}
_ENDINGS = {
    **dict.fromkeys(_STOPS + '"”“」』', SENTENCE),
    **dict.fromkeys("?？؟", QUESTION),
    **dict.fromkeys(":：", COLON),
    "…": ELLIPSIS,
}
_CLOSERS = "'’»«)）]"


def character_counts(texts: Sequence[str], lengths: NDArray[np.intp]) -> NDArray[np.float64]:
    """A row for each class of character, and a column for each text."""
    points = map(code_points, (batch.replace("\n", "") for batch in in_batches(texts)))
    found = [_classes().take(some, mode="clip") for some in points]
    classes = np.concatenate([np.empty(0, np.uint8), *found])
    marked = np.flatnonzero(classes)
    owner = np.searchsorted(lengths.cumsum(), marked, side="right")
    cells = (classes[marked].astype(np.intp) - 1) * len(texts) + owner
    counts = np.bincount(cells, minlength=(HANGUL + 1) * len(texts))
    return counts.reshape(HANGUL + 1, len(texts)).astype(np.float64)


def sizes_of(lengths: NDArray[np.intp], counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """How long each text would be in English."""
    return lengths + (np.array(list(_WORTH.values())) - 1) @ counts[list(_WORTH)]


def ending_of(text: str) -> int:
    if text.endswith(("...", "...]", "…]", "・・・")):
        return ELLIPSIS
    return _ENDINGS.get(text.rstrip(_CLOSERS)[-1:], NO_ENDING)


@cache
def _classes() -> NDArray[np.uint8]:
    """One more than each character's class, or 0."""
    table = np.zeros(0x10000, np.uint8)
    for code in (*range(0x2100), *range(0xFF00, 0xFFF0)):
        table[code] = _CATEGORIES.get(unicodedata.category(chr(code)), -1) + 1
    for number, (first, end) in _RANGES.items():
        table[first:end] = number + 1
    for number, members in _MEMBERS.items():
        table[code_points(members)] = number + 1
    return table
