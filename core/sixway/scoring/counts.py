"""Counts from one output's outcome and the page's labels. This is all that rescoring redoes.

The counts behind Score, Lost and Leaked: an output's words against a page's wanted words.

A text's words as the page's units have them, so that no right form of one is a mistake.

Whether a page has labels enough to be measured, so that nothing about it need be estimated.

Counts from comparing an output with a reference text or snippets, as each publisher does.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sixway.content.alignment import Alignment, UnitIndex, align
from sixway.content.blocks import ASIDES, Worded
from sixway.content.shells import DATA
from sixway.content.text import (
    Bag,
    code_points,
    hashes,
    in_batches,
    in_portions,
    is_letter,
    places_in,
    shared,
    spaced,
    without,
)
from sixway.scoring.examination import Outcome
from sixway.vocabulary import (
    ARTICLE,
    BOILERPLATE,
    KIND_CODES,
    MOST,
    NONE,
    NOT_CLICKED,
    PART,
    UNSCORED,
    WHOLE,
)

UNIT_COUNTS = (
    "article_units",
    "boilerplate_units",
    "article_letters",
    "article_tokens",
    "recovered_units",
    "leaked_units",
    "kept_units",
    "partly_kept_units",
    "recovered_letters",
    "leaked_letters",
    "unscored_letters",
    "recovered_tokens",
    "leaked_tokens",
)

Ints = NDArray[np.int64]

WORD_COUNTS = ("words_right", "words_returned", "words_wanted", "words_destroyed")
"""The last are those right words that stand in code or a table which has lost its layout."""

NEARLY_ALL = 0.9
"""The share of a page's letters that must be decided, where someone labels it by clicking."""
_UNSEEN = [KIND_CODES[kind] for kind in ASIDES]

TEXT_COUNTS = (
    "reference_words",
    "output_words",
    "shared_words",
    "reference_shingles",
    "output_shingles",
    "shared_shingles",
    "wanted_snippets",
    "wanted_found",
    "unwanted_snippets",
    "unwanted_found",
)

_MULTIPLIER = np.int64(0x1E3779B97F4A7C15)


def codes(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode("ascii"), np.uint8)


def count_units(labels: str, sizes: Ints, outcomes: Sequence[Outcome]) -> Ints:
    """One row of UNIT_COUNTS for each outcome of one page."""
    return per_unit(labels, sizes, outcomes).sum(axis=2).T


def per_unit(labels: str, sizes: Ints, outcomes: Sequence[Outcome]) -> Ints:
    """What each unit adds to each count, in the shape (UNIT_COUNTS, outcomes, units)."""
    label = codes(labels)
    article, boilerplate, unscored = (label == ord(c) for c in (ARTICLE, BOILERPLATE, UNSCORED))
    amount = codes("".join(o.amounts for o in outcomes)).reshape(len(outcomes), len(labels))
    kept, whole = amount >= ord(MOST), amount == ord(WHOLE)
    letters, tokens = whole * sizes[0], whole * sizes[1]
    for row, outcome in enumerate(outcomes):
        for unit, kept_letters, kept_tokens in outcome.parts:
            letters[row, unit], tokens[row, unit] = kept_letters, kept_tokens
    counts = np.empty((len(UNIT_COUNTS), *amount.shape), np.int64)
    for row, values in enumerate(
        (
            article,
            boilerplate,
            article * sizes[0],
            article * sizes[1],
            kept & article,
            kept & boilerplate,
            kept,
            (amount >= ord(PART)) & ~whole,
            letters * article,
            letters * boilerplate,
            letters * unscored,
            tokens * article,
            tokens * boilerplate,
        )
    ):
        counts[row] = values
    return counts


class Wanted:
    """A page's wanted text: its reference text if it has one, else that of its article units.

    Units without a label count on neither side, so their text is cut out of both.
    """

    def __init__(self, reference: str | None, texts: Sequence[str], labels: str) -> None:
        self._texts, self._labels = texts, labels
        unscored = {unit for unit, label in enumerate(labels) if label == UNSCORED}
        # A reference says for itself where its words end.
        self._words = PageWords(texts, unscored, with_joints=reference is None)
        if reference is None:
            units = zip(texts, labels, strict=True)
            self._bag = self._words.bag(*in_batches([text for text, a in units if a == ARTICLE]))
        else:
            self._bag = self._words.bag(self._words.restated(reference))

    def count(
        self, output: str, amounts: str | None = None, destroyed: Sequence[int] = ()
    ) -> tuple[int, ...]:
        """The WORD_COUNTS of one output. Its `amounts`, where they are known, can save work."""
        bag = self._words.bag(self._words.restated(output, amounts))
        right = usable = shared(bag, self._bag)
        if texts := [self._texts[unit] for unit in destroyed if self._labels[unit] == ARTICLE]:
            usable = shared(bag, without(self._bag, self._words.bag(*in_batches(texts))))
        return right, len(bag), len(self._bag), right - usable


class PageWords:
    def __init__(
        self, texts: Sequence[str], left_out: Collection[int] = (), with_joints: bool = True
    ) -> None:
        self._texts, self._left_out = texts, left_out
        worded = [(unit, text) for unit, text in enumerate(texts) if isinstance(text, Worded)]
        self._strewn = {
            unit + step
            for unit, text in worded
            for step, count in Counter(piece.unit for piece in text.pieces).items()
            if step and count > 1
        }
        """Parts such as ruby readings, which stand inside the words of their block."""
        with_formulas = (unit for unit, t in worded if any(p.copies is not None for p in t.pieces))
        self._special = [*left_out, *self._strewn, *with_formulas]
        joints = [joint for _, text in worded for joint in text.joints] if with_joints else []
        apart = (line.split() for line in spaced("\n".join(joints)).split("\n"))
        self._apart = {"".join(words): words for words in apart if words}

    def words(self, spaced_text: str) -> list[str]:
        """Words that the markup runs together count the same whether or not a text parts them."""
        words = spaced_text.split()
        if not self._apart or self._apart.keys().isdisjoint(words):
            return words
        return [part for word in words for part in self._apart.get(word) or (word,)]

    def bag(self, *texts: str) -> Bag:
        portions = chain.from_iterable(map(in_portions, texts or [""]))
        found = np.concatenate([hashes(self.words(spaced(portion))) for portion in portions])
        found.sort()
        return found

    def restated(self, text: str, amounts: str | None = None) -> str:
        """Without the units that are left out, with parts apart, and with each formula once."""
        if not any(amounts is None or amounts[unit] != NONE for unit in self._special):
            return text
        text = unicodedata.normalize("NFC", text)
        found = align(self._index, text)
        # Spans are cut, not words, since an output can run two units' words together.
        cut, moved = [], []
        for claim in found.claims:
            strewn = claim.unit in self._strewn
            if strewn or claim.unit in self._left_out or claim.entry in self._index.formulas:
                cut += [(start, end, "" if strewn else " ") for start, end in claim.spans]
                moved += [found.kept_text(claim)] * (strewn and claim.unit not in self._left_out)
        cut.sort()
        starts = places_in(text, np.array([start for start, _, _ in cut], np.intp))
        ends = places_in(text, np.array([end - 1 for _, end, _ in cut], np.intp)) + 1
        kept = zip([0, *ends], [*starts, None], [*(joint for *_, joint in cut), ""], strict=True)
        rest = "".join(text[start:end] + joint for start, end, joint in kept)
        return " ".join([rest, *moved, *self._formulas(found)])

    @cached_property
    def _index(self) -> UnitIndex:
        return UnitIndex(self._texts)

    def _formulas(self, found: Alignment) -> Iterator[str]:
        """Those that the text has, unless they stand in a whole unit, which is left as it is."""
        index = self._index
        whole = {
            claim.unit
            for claim in found.claims
            if claim.entry not in index.entries.pieces and claim.entry not in index.formulas
            if claim.size == len(claim.key)
        }
        given = (index.formulas.get(c.entry or 0) for c in found.claims if 2 * c.size >= len(c.key))
        for formula in dict.fromkeys(filter(None, given)):
            if formula.unit not in whole and formula.unit not in self._left_out:
                yield index.entries.texts[formula.entry]


def is_measured(
    labels: str,
    clicked: str | None,
    kinds: str,
    kind_rules: Mapping[str, str],
    letters: Callable[[], Ints],
) -> bool:
    """For a page without a reference text. `letters` gives each unit's size, if that is needed."""
    if UNSCORED not in labels:
        return True
    if not (clicked or labels.strip(UNSCORED)):
        return False
    label, kind = codes(labels), codes(kinds)
    by_hand = codes(clicked or NOT_CLICKED * len(labels)) != ord(NOT_CLICKED)
    ruled = {KIND_CODES[name]: rule for name, rule in kind_rules.items()}
    # Files and selectors that name both kinds of text have left the rest out on purpose.
    given = label[~by_hand & ~np.isin(kind, list(map(ord, [*ruled, *_UNSEEN, KIND_CODES[DATA]])))]
    if ord(ARTICLE) in given and ord(BOILERPLATE) in given:
        return True
    decided = by_hand | (label != ord(UNSCORED))
    # Many people leave the title without a label, as the study does.
    spare = [KIND_CODES["title"], *_UNSEEN]
    spare += [code for code, rule in ruled.items() if rule == "unscored"]
    sizes = letters() * (decided | ~np.isin(kind, list(map(ord, spare))))
    return bool(sizes @ decided >= NEARLY_ALL * sizes.sum())


def words_of(text: str) -> list[str]:
    r"""The runs of `\w+`. This is several times as fast as the expression."""
    codes = code_points(text)
    spaced = np.where(is_letter(codes) | (codes == ord("_")), codes, np.uint32(ord(" ")))
    return spaced.tobytes().decode("utf-32-le").split()


def _composed(text: str) -> str:
    r"""In NFD an accent is a character of its own, at which `\w+` would end the word."""
    return unicodedata.normalize("NFC", text)


def _hashed_words(text: str) -> Bag:
    return np.sort(np.concatenate([hashes(words_of(some.lower())) for some in in_portions(text)]))


def _hashed_shingles(text: str) -> Bag:
    """Zyte's shingles: each four words in a row, or all the words of a shorter text."""
    words = np.concatenate([hashes(words_of(some)) for some in in_portions(text)])
    width = min(4, len(words))
    shingles = words[: len(words) - width + 1]
    for place in range(1, width):
        shingles = shingles * _MULTIPLIER + words[place : place + len(shingles)]
    return np.sort(shingles)


@dataclass(frozen=True)
class Reference:
    text: str | None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()

    @cached_property
    def _bags(self) -> tuple[Bag, Bag]:
        text = _composed(self.text or "")
        return _hashed_words(text), _hashed_shingles(text)

    def count(self, output: str) -> dict[str, int]:
        """The TEXT_COUNTS of one output."""
        counts, output = [0] * 6, _composed(output)
        if self.text is not None:
            pairs = zip(self._bags, (_hashed_words(output), _hashed_shingles(output)), strict=True)
            counts = [
                n for theirs, ours in pairs for n in (len(theirs), len(ours), shared(ours, theirs))
            ]
        spaced = " ".join(output.split()) if self.wanted or self.unwanted else ""
        for snippets in (self.wanted, self.unwanted):
            found = sum(" ".join(_composed(snippet).split()) in spaced for snippet in snippets)
            counts += [len(snippets), found]
        return dict(zip(TEXT_COUNTS, counts, strict=True))
