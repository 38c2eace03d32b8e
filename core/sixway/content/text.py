"""Words as Score, Lost and Leaked count them, in a way that is fair to every script.

Text reduced to lower-case letters and digits.

Whitespace, bullets and fused words then make no difference, and scripts without spaces need no
special treatment.

English closed-class words. Units share them, so content-token scores leave them out.
"""

import re
import sys
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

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

PIECE = 12
"""The length of the pieces by which long units are looked up."""
AT_ONCE = 1 << 18
"""How many characters are worked on at a time, so that a huge page needs no huge arrays."""
FIRST_UNSPACED = "\u0e00"
"""Scripts from here on, such as Thai and Chinese, may put no spaces between words."""

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

_CLASSES = {
    "determiners": """a an the this that these those each every either neither some any no all both
        another other others such what which whose whatever whichever""",
    "quantifiers": "few fewer less least little many more most much several enough own same",
    "pronouns": """i me my mine myself we us our ours ourselves you your yours yourself yourselves
        he him his himself she her hers herself it its itself they them their theirs themselves one
        who whom whoever anybody anyone anything everybody everyone everything nobody none nothing
        somebody someone something""",
    "prepositions": """aboard about above across after against along alongside amid among around as
        at before behind below beneath beside besides between beyond by despite down during except
        for from in inside into near of off on onto out outside over past per since through
        throughout till to toward towards under underneath unlike until up upon via with within
        without""",
    "conjunctions": """although and because but if nor once or so than though unless when whenever
        where whereas wherever whether while why how yet""",
    "auxiliaries": """am are be been being is was were do does did doing had has have having can
        cannot could may might must ought shall should will would""",
    "particles and pro-forms": """again almost already also always else even ever here however just
        never not now often only quite rather still then there therefore thus too very""",
    # What is left of a contraction once it is split at the apostrophe.
    "clitics": """s t d ll m re ve aren couldn didn doesn don hadn hasn haven isn mustn shouldn wasn
        weren wouldn""",
}

FUNCTION_WORDS: frozenset[str] = frozenset(
    word for words in _CLASSES.values() for word in words.split()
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


def fold(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), dtype="<u4")


def is_letter(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Letters and digits, as `str.isalnum` has them."""
    return _letter_table().take(codes)


@cache
def _letter_table() -> NDArray[np.bool_]:
    table = np.zeros(sys.maxunicode + 1, bool)
    assigned = np.arange(0x40000, dtype="<u4")  # The higher planes have no letters.
    table[assigned] = np.strings.isalnum(assigned.view("<U1"))
    return table


def in_portions(text: str) -> Iterator[str]:
    """Stretches of about AT_ONCE characters that end with a line, or failing that with a word."""
    start = 0
    while len(text) - start > 2 * AT_ONCE:
        window = start + AT_ONCE, start + 2 * AT_ONCE
        end = text.find("\n", *window) + 1 or text.find(" ", *window) + 1 or window[1]
        yield text[start:end]
        start = end
    yield text[start:]


def in_batches(lines: Sequence[str]) -> Iterator[str]:
    """The lines joined by line breaks, about AT_ONCE characters at a time."""
    first = size = 0
    for place, length in enumerate(map(len, lines), 1):
        if (size := size + length) > AT_ONCE or place == len(lines):
            yield "\n".join(lines[first:place])
            first, size = place, 0


def keys_of(lines: Sequence[str]) -> list[str]:
    """The letters of each."""
    keys = []
    for batch in map(Letters, in_batches(lines)):
        keys += [batch.text[a:b] for a, b in pairwise([*batch.line_starts, len(batch.text)])]
    return keys


class Letters:
    def __init__(self, text: str) -> None:
        folded, letters, breaks = [], [], []
        self.offsets = array("i")
        """Where each letter stands in `folded`."""
        chars = count = 0
        for portion in map(fold, in_portions(text)):
            codes = code_points(portion)
            places = np.flatnonzero(is_letter(codes))
            folded.append(portion)
            letters.append(codes[places].tobytes().decode("utf-32-le"))
            self.offsets.frombytes((places + chars).astype(np.intc).tobytes())
            breaks += (places.searchsorted(np.flatnonzero(codes == ord("\n"))) + count).tolist()
            chars, count = chars + len(portion), count + len(places)
        self.folded, self.text = "".join(folded), "".join(letters)
        self.line_starts: list[int] = [0, *breaks]
        """How many letters come before each line."""

    @cached_property
    def word_edges(self) -> bytes:
        """For each position from 0 to the length, 1 if a word begins or ends there."""
        offsets, steps = np.frombuffer(self.offsets, np.intc), range(0, len(self.text), AT_ONCE)
        inner = ((np.diff(offsets[at : at + AT_ONCE + 1]) > 1).tobytes() for at in steps)
        return b"".join([b"\1", *inner, b"\1"])

    def before(self, position: int) -> str:
        """What stands between the letter at this position and the one before it."""
        start = self.offsets[position - 1] + 1 if position else 0
        return self.folded[start : self.offsets[position] if position < len(self.text) else None]

    def passage(self, start: int, end: int) -> str:
        """From the first of these letters to the last, with single spaces."""
        return " ".join(self.folded[self.offsets[start] : self.offsets[end - 1] + 1].split())


def places_in(text: str, letters: np.ndarray) -> np.ndarray:
    """Where these letters stand. Alignment counts folded letters: a character can be several."""
    places, count = np.zeros(len(letters), np.intp), 0
    for portion in in_portions(text) if len(letters) else ():
        distinct, which = np.unique(code_points(portion), return_inverse=True)
        sizes = [sum(map(str.isalnum, fold(chr(code)))) for code in distinct.tolist()]
        so_far = count + np.cumsum(np.array(sizes, np.intp)[which])
        places += so_far.searchsorted(letters, "right")
        count = int(so_far[-1])
    return places


def piece_hashes(letters: str) -> Iterator[tuple[int, NDArray[np.uint64]]]:
    """A hash of the PIECE letters that start at each position, in portions with their starts."""
    for start in range(0, len(letters) - PIECE + 1, AT_ONCE):
        one = code_points(letters[start : start + AT_ONCE + PIECE - 1]).astype(np.uint64)
        two = _mixed(one[:-1]) + one[1:]
        four = _mixed(_mixed(two[:-2])) + two[2:]
        yield start, _mixed(_mixed(four[:-8]) + four[4:-4]) + four[8:]


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    product = values * _MULTIPLIER
    return product ^ (product >> np.uint64(29))
