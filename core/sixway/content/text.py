"""The rules by which text is normalised and cut into letters and words.

There are two reductions, and both are fair to every script:

- `fold` and `Letters` keep only lower-case letters and digits. Alignment works on these, so
  whitespace, bullets and fused words make no difference, and no script needs word splitting.
- `spaced` gives the words that Score, Lost and Leaked count.

A publisher's metric has its own idea of a word, which it builds from the steps here.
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

PIECE = 12
"""The length of the pieces by which long units are looked up."""
AT_ONCE = 1 << 18
"""How many characters are worked on at a time, so that a huge page needs no huge arrays."""
FIRST_UNSPACED = "\u0e00"
"""Scripts from here on, such as Thai and Chinese, may put no spaces between words."""
UNSPACED_SCRIPTS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no spaces between words."""

_SPACE = np.uint32(ord(" "))
_FIRST_MARK = 0x300
# Soft hyphens, zero-width spaces, joiners, marks of direction and variation selectors can stand
# inside a word, and no reader sees them.
_UNSEEN = re.compile(
    "[\xad\u034f\u061c\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060\u2066-\u206f\ufe00-\ufe0f"
    "\ufeff\U000e0000-\U000e01ef]"
)
# A unit keeps 10⁶ as it is shown, and an extractor that gives 106 has lost no word.
_RAISED = re.compile("[²³¹⁰⁴-⁹ⁿ₀-₉]")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]+")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

_WORD_CLASSES = {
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
    word for words in _WORD_CLASSES.values() for word in words.split()
)
"""English closed-class words. Units share them, so content-token scores leave them out."""


class Letters:
    """A text's folded letters and digits, with the place of each in the text."""

    def __init__(self, text: str) -> None:
        folded, letters, breaks = [], [], []
        self.offsets = array("i")
        """Where each letter stands in `folded`."""
        chars = count = 0
        for portion in map(fold, in_portions(text)):
            codes = code_points(portion)
            places = np.flatnonzero(_letter_table().take(codes))
            folded.append(portion)
            letters.append(codes[places].tobytes().decode("utf-32-le"))
            self.offsets.frombytes((places + chars).astype(np.intc).tobytes())
            breaks += (places.searchsorted(np.flatnonzero(codes == ord("\n"))) + count).tolist()
            chars += len(portion)
            count += len(places)
        self.folded = "".join(folded)
        self.text = "".join(letters)
        """The letters and digits alone."""
        self.line_starts: list[int] = [0, *breaks]
        """How many letters come before each line."""

    @cached_property
    def word_edges(self) -> bytes:
        """For each position from 0 to the length, 1 if a word begins or ends there."""
        offsets = np.frombuffer(self.offsets, np.intc)
        steps = range(0, len(self.text), AT_ONCE)
        inner = ((np.diff(offsets[at : at + AT_ONCE + 1]) > 1).tobytes() for at in steps)
        return b"".join([b"\1", *inner, b"\1"])

    def before(self, position: int) -> str:
        """Return what stands between the letter at this position and the one before it."""
        start = self.offsets[position - 1] + 1 if position else 0
        return self.folded[start : self.offsets[position] if position < len(self.text) else None]

    def passage(self, start: int, end: int) -> str:
        """Return the text from the first of these letters to the last, with single spaces."""
        return single_spaced(self.folded[self.offsets[start] : self.offsets[end - 1] + 1])


def fold(text: str) -> str:
    """Return the text without differences of case or of Unicode's forms."""
    return text.lower() if text.isascii() else in_plain_forms(text).casefold()


def keys_of(lines: Sequence[str]) -> list[str]:
    """Return each line's key, which is its folded letters and digits."""
    keys = []
    for batch in map(Letters, in_batches(lines)):
        keys += [batch.text[a:b] for a, b in pairwise([*batch.line_starts, len(batch.text)])]
    return keys


def count_letters(text: str) -> int:
    """Return how many letters and digits the text has once it is folded."""
    return sum(map(str.isalnum, fold(text)))


def places_in(text: str, letters: np.ndarray) -> np.ndarray:
    """Return where the letters with these positions stand in the text.

    Positions count folded letters, of which one character can give several.
    """
    places = np.zeros(len(letters), np.intp)
    if not len(letters):
        return places
    count = 0
    for portion in in_portions(text):
        distinct, which = np.unique(code_points(portion), return_inverse=True)
        sizes = [count_letters(chr(code)) for code in distinct.tolist()]
        so_far = count + np.cumsum(np.array(sizes, np.intp)[which])
        places += so_far.searchsorted(letters, "right")
        count = int(so_far[-1])
    return places


def piece_hashes(letters: str) -> Iterator[tuple[int, NDArray[np.uint64]]]:
    """Yield a hash of the PIECE letters from each position, in portions with their starts."""
    for start in range(0, len(letters) - PIECE + 1, AT_ONCE):
        one = code_points(letters[start : start + AT_ONCE + PIECE - 1]).astype(np.uint64)
        two = _mixed(one[:-1]) + one[1:]
        four = _mixed(_mixed(two[:-2])) + two[2:]
        yield start, _mixed(_mixed(four[:-8]) + four[4:-4]) + four[8:]


def spaced(text: str) -> str:
    """Return the text's words in lower case and NFC, parted only by spaces and its line breaks."""
    if not text.isascii():
        text = with_fractions_apart(composed(without_unseen(text)))
        text = _RAISED.sub(lambda found: in_plain_forms(found[0]), text)
    codes = code_points(text.lower())
    kept = _is_letter_or(codes, "_\n")
    others = set(codes[~kept & (codes >= _FIRST_MARK)].tolist())
    if marks := [code for code in others if unicodedata.category(chr(code)) in ("Mn", "Mc")]:
        kept |= np.isin(codes, marks)  # Such as Hindi's vowel signs.
    text = _with_spaces(codes, kept)
    if (kept & (codes >= ord(FIRST_UNSPACED))).any():
        return _UNSPACED.sub(_split_by_dictionary, text)
    return text


def without_unseen(text: str) -> str:
    """Return the text without the characters that take no room and that no reader sees."""
    return _UNSEEN.sub("", text)


def with_fractions_apart(text: str) -> str:
    """Return the text with 2½ as 2 1⁄2, which NFKC would turn into 21⁄2."""
    return _FRACTION.sub(lambda found: f" {in_plain_forms(found[0])}", text)


def is_unspaced(letter: str) -> bool:
    """Return whether a letter is of a script that puts no spaces between words."""
    return bool(_UNSPACED.match(letter))


def composed(text: str) -> str:
    """Return the text in NFC. In NFD an accent is a character of its own, and would end a word."""
    return unicodedata.normalize("NFC", text)


def in_plain_forms(text: str) -> str:
    """Return the text in NFKC, which writes ﬁ as fi, ² as 2, and wide digits as plain ones."""
    return unicodedata.normalize("NFKC", text)


def single_spaced(text: str) -> str:
    """Return the text with one space for each run of whitespace, and none at its ends."""
    return " ".join(text.split())


def blanked(text: str, keep: str = "") -> str:
    """Return the text with a space in place of all but letters, digits and those in `keep`."""
    codes = code_points(text)
    return _with_spaces(codes, _is_letter_or(codes, keep))


def hashes(words: list[str]) -> NDArray[np.int64]:
    """Return each word's hash. Python salts these, so they hold only within one process."""
    return np.fromiter(map(hash, words), np.int64, len(words))


def shared(ours: Bag, theirs: Bag) -> int:
    """Return how many members two bags have in common."""
    return int(np.count_nonzero(_in_both(ours, theirs)))


def without(ours: Bag, theirs: Bag) -> Bag:
    """Return our bag less the members of theirs."""
    return ours[~_in_both(ours, theirs)]


def code_points(text: str) -> NDArray[np.uint32]:
    """Return the text as an array of code points."""
    return np.frombuffer(text.encode("utf-32-le", "replace"), dtype="<u4")


def in_portions(text: str) -> Iterator[str]:
    """Yield stretches of about AT_ONCE characters that end with a line, or else with a word."""
    start = 0
    while len(text) - start > 2 * AT_ONCE:
        window = start + AT_ONCE, start + 2 * AT_ONCE
        end = text.find("\n", *window) + 1 or text.find(" ", *window) + 1 or window[1]
        yield text[start:end]
        start = end
    yield text[start:]


def in_batches(lines: Sequence[str]) -> Iterator[str]:
    """Yield the lines joined by line breaks, about AT_ONCE characters at a time."""
    first = size = 0
    for place, length in enumerate(map(len, lines), 1):
        size += length
        if size > AT_ONCE or place == len(lines):
            yield "\n".join(lines[first:place])
            first, size = place, 0


@cache
def _letter_table() -> NDArray[np.bool_]:
    """Return whether each code point is a letter or digit, as `str.isalnum` has them."""
    table = np.zeros(sys.maxunicode + 1, bool)
    assigned = np.arange(0x40000, dtype="<u4")  # The higher planes have no letters.
    table[assigned] = np.strings.isalnum(assigned.view("<U1"))
    return table


def _is_letter_or(codes: NDArray[np.uint32], others: str) -> NDArray[np.bool_]:
    found = _letter_table().take(codes)
    for char in others:
        found |= codes == ord(char)
    return found


def _with_spaces(codes: NDArray[np.uint32], kept: NDArray[np.bool_]) -> str:
    """Return the text of these code points, with a space for each that is not kept."""
    return np.where(kept, codes, _SPACE).tobytes().decode("utf-32-le")


def _split_by_dictionary(run: re.Match[str]) -> str:
    """Part a run of words by ICU's dictionaries, as a browser does under a double click."""
    from icu4py.breakers import WordBreaker

    return f" {' '.join(WordBreaker(run[0], ''))} "


def _in_both(ours: Bag, theirs: Bag) -> NDArray[np.bool_]:
    """Mark our members that they have too. Our n-th copy is shared if they have an n-th copy."""
    if not len(theirs):
        return np.zeros(len(ours), bool)
    places = np.arange(len(ours)) - ours.searchsorted(ours) + theirs.searchsorted(ours)
    return (places < len(theirs)) & (theirs.take(places, mode="clip") == ours)


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Return these hashes stirred, so that their order matters when they are added."""
    product = values * _MULTIPLIER
    return product ^ (product >> np.uint64(29))
