"""Words as Score, Lost and Leaked count them, in a way that is fair to every script."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

from sixway.content.alignment.letters import code_points, is_letter

Bag = NDArray[np.int64]
"""A multiset, as the sorted 64-bit hashes of its members."""

_SPACE, _LINE, _FIRST_MARK = np.uint32(ord(" ")), ord("\n"), 0x300
# Soft hyphens, zero-width spaces, joiners, marks of direction and variation selectors can stand
# inside a word, and no reader sees them.
_UNSEEN = re.compile(
    "[\xad\u034f\u061c\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060\u2066-\u206f\ufe00-\ufe0f"
    "\ufeff\U000e0000-\U000e01ef]"
)
# A unit keeps 10⁶ as it is shown, and an extractor that gives 106 has lost no word.
_RAISED = re.compile("[²³¹⁰⁴-⁹ⁿ₀-₉]")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_FIRST_UNSPACED = 0xE00
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]+"
)


def without_unseen(text: str) -> str:
    """Return the text without the characters that take no room and that no reader sees."""
    return _UNSEEN.sub("", text)


def spaced(text: str) -> str:
    """The text's words in lower case and NFC, with only spaces and its line breaks between them."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", without_unseen(text))
        text = _RAISED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    codes = code_points(text.lower())
    in_word = is_letter(codes) | (codes == ord("_"))
    others = set(codes[~in_word & (codes >= _FIRST_MARK)].tolist())
    if marks := [code for code in others if unicodedata.category(chr(code)) in ("Mn", "Mc")]:
        in_word |= np.isin(codes, marks)  # Such as Hindi's vowel signs.
    codes = np.where(in_word | (codes == _LINE), codes, _SPACE)
    text = codes.tobytes().decode("utf-32-le")
    return _UNSPACED.sub(_split, text) if codes.max(initial=0) >= _FIRST_UNSPACED else text


def _split(run: re.Match[str]) -> str:
    """By ICU's dictionaries, as a browser finds the word under a double click."""
    from icu4py.breakers import WordBreaker

    return f" {' '.join(WordBreaker(run[0], ''))} "


def hashes(words: list[str]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, words), np.int64, len(words))


def shared(ours: Bag, theirs: Bag) -> int:
    return int(np.count_nonzero(_in_both(ours, theirs)))


def without(ours: Bag, theirs: Bag) -> Bag:
    return ours[~_in_both(ours, theirs)]


def _in_both(ours: Bag, theirs: Bag) -> NDArray[np.bool_]:
    """Our n-th copy of a member is shared if they have an n-th copy."""
    if not len(theirs):
        return np.zeros(len(ours), bool)
    places = np.arange(len(ours)) - ours.searchsorted(ours) + theirs.searchsorted(ours)
    return (places < len(theirs)) & (theirs.take(places, mode="clip") == ours)
