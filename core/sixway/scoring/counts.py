"""The one way to count: `count` takes a page with its labels, and outputs, to their counts.

Runs, rescoring, sweeps and comparisons all call it. It knows nothing of the store, and its
arguments and results can be pickled, so it can run in another process.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixway.content.alignment import Alignment, UnitIndex, align
from sixway.content.blocks import ASIDES, Worded
from sixway.content.inspection import Inspection
from sixway.content.markup import Markup
from sixway.content.shells import DATA
from sixway.content.spots import Original
from sixway.content.text import (
    Bag,
    blanked,
    composed,
    hashes,
    in_batches,
    in_portions,
    places_in,
    shared,
    single_spaced,
    spaced,
    without,
)
from sixway.scoring.examination import (
    TOKEN_COUNTS,
    Examination,
    Outcome,
    PageText,
    examine,
    examine_nothing,
)
from sixway.scoring.tokens import count_tokens
from sixway.vocabulary import (
    ARTICLE,
    BOILERPLATE,
    KIND_CODES,
    MARKDOWN,
    MOST,
    NONE,
    NOT_CLICKED,
    PART,
    TEXT,
    UNSCORED,
    WHOLE,
)

Ints = NDArray[np.int64]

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
OUTCOME_COUNTS = ("letters", "stray_letters", "repeated_letters")
WORD_COUNTS = ("words_right", "words_returned", "words_wanted", "words_destroyed")
"""The last are those right words that stand in code or a table which has lost its layout."""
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

_NEARLY_ALL = 0.9
"""The share of a page's letters that must be decided, where someone labels it by clicking."""
_ASIDE_CODES = [KIND_CODES[kind] for kind in ASIDES]
_ALL_KINDS = np.array([ord(code) for code in KIND_CODES.values()], np.uint8)
_MULTIPLIER = np.int64(0x1E3779B97F4A7C15)


class Parts(Flag):
    """The groups of counts that can be asked for. Each takes time of its own."""

    UNITS = auto()
    """UNIT_COUNTS and OUTCOME_COUNTS."""
    CONDITION = auto()
    """INSPECTION_COUNTS."""
    TOKENS = auto()
    """TOKEN_COUNTS."""
    WORDS = auto()
    """WORD_COUNTS, if the page has a Score. The last needs CONDITION, or a stored inspection."""
    TEXTS = auto()
    """TEXT_COUNTS, if the page has a reference text or snippets."""
    KINDS = auto()
    """UNIT_COUNTS for each kind of unit."""
    ALL = UNITS | CONDITION | TOKENS | WORDS | TEXTS | KINDS


class Output(NamedTuple):
    """What a contender returned for a page, with whatever has been stored about it."""

    text: str = ""
    format: str = TEXT
    outcome: Outcome | None = None
    """With this, UNITS and KINDS need neither the text nor any aligning."""
    inspection: Inspection | None = None
    """With this, WORDS needs no inspecting."""


@dataclass
class Counted:
    """One output's counts."""

    counts: dict[str, int]
    found: Examination | None = None
    """What aligning it showed, if that was needed. CONDITION always needs it."""
    by_kind: NDArray[np.float32] | None = None
    """With KINDS, in the shape (UNIT_COUNTS, KIND_CODES)."""


@dataclass(frozen=True)
class Reference:
    """A page's reference text or snippets, which outputs are compared with as publishers do."""

    text: str | None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it without its bags, whose hashes hold in one process only."""
        return Reference, (self.text, self.wanted, self.unwanted)

    @cached_property
    def _bags(self) -> tuple[Bag, Bag]:
        text = composed(self.text or "")
        return _hashed_words(text), _hashed_shingles(text)

    def count(self, output: str) -> dict[str, int]:
        """Return the TEXT_COUNTS of one output."""
        output = composed(output)
        counts = [0] * 6
        if self.text is not None:
            counts = []
            bags = _hashed_words(output), _hashed_shingles(output)
            for theirs, ours in zip(self._bags, bags, strict=True):
                counts += [len(theirs), len(ours), shared(ours, theirs)]
        searched = single_spaced(output) if self.wanted or self.unwanted else ""
        for snippets in (self.wanted, self.unwanted):
            found = sum(single_spaced(composed(snippet)) in searched for snippet in snippets)
            counts += [len(snippets), found]
        return dict(zip(TEXT_COUNTS, counts, strict=True))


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
            article = [text for text, label in zip(texts, labels, strict=True) if label == ARTICLE]
            self._bag = self._words.bag(*in_batches(article))
        else:
            self._bag = self._words.bag(self._words.restated(reference))

    def count(
        self, output: str, amounts: str | None = None, found: Inspection | None = None
    ) -> tuple[int, ...]:
        """Return the WORD_COUNTS of one output. Its `amounts`, where known, can save work."""
        bag = self._words.bag(self._words.restated(output, amounts))
        right = usable = shared(bag, self._bag)
        found = found or Inspection()
        destroyed = [self._texts[unit] for unit in found.destroyed if self._labels[unit] == ARTICLE]
        if destroyed:
            usable = shared(bag, without(self._bag, self._words.bag(*in_batches(destroyed))))
        returned = len(bag)
        if found.implied:
            returned -= shared(without(bag, self._bag), np.sort(hashes(found.implied)))
        return right, returned, len(self._bag), right - usable


class PageWords:
    """Cuts a text into words as a page's units have them, so that no right form is a mistake."""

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
        with_formulas = (
            unit for unit, text in worded if any(piece.copies is not None for piece in text.pieces)
        )
        self._special = [*left_out, *self._strewn, *with_formulas]
        joints = [joint for _, text in worded for joint in text.joints] if with_joints else []
        apart = (line.split() for line in spaced("\n".join(joints)).split("\n"))
        self._apart = {"".join(words): words for words in apart if words}

    def words(self, spaced_text: str) -> list[str]:
        """Return the words of a text from `spaced`.

        Words that the markup runs together count the same whether or not the text parts them.
        """
        words = spaced_text.split()
        if not self._apart or self._apart.keys().isdisjoint(words):
            return words
        return [part for word in words for part in self._apart.get(word) or (word,)]

    def bag(self, *texts: str) -> Bag:
        """Return the bag of all these texts' words."""
        portions = chain.from_iterable(map(in_portions, texts or [""]))
        found = np.concatenate([hashes(self.words(spaced(portion))) for portion in portions])
        found.sort()
        return found

    def restated(self, text: str, amounts: str | None = None) -> str:
        """Return the text without left-out units, with parts apart, and with each formula once."""
        if not any(amounts is None or amounts[unit] != NONE for unit in self._special):
            return text
        text = composed(text)
        found = align(self._index, text)
        # Spans are cut, not words, since an output can run two units' words together.
        cut, moved = [], []
        for claim in found.claims:
            strewn = claim.unit in self._strewn
            if strewn or claim.unit in self._left_out or claim.entry in self._index.formulas:
                cut += [(start, end, "" if strewn else " ") for start, end in claim.spans]
            if strewn and claim.unit not in self._left_out:
                moved.append(found.kept_text(claim))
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
        """Yield the formulas that the text has, but for those in a unit that it has whole."""
        index = self._index
        whole = {
            claim.unit
            for claim in found.claims
            if claim.entry not in index.entries.pieces
            and claim.entry not in index.formulas
            and claim.size == len(claim.key)
        }
        given = (index.formulas.get(c.entry or 0) for c in found.claims if 2 * c.size >= len(c.key))
        for formula in dict.fromkeys(filter(None, given)):
            if formula.unit not in whole and formula.unit not in self._left_out:
                yield index.entries.texts[formula.entry]


class LabelledPage:
    """A page's units and labels. It keeps what it works out, which serves all of its outputs."""

    def __init__(
        self,
        texts: Sequence[str],
        labels: str,
        scored: bool = True,
        reference: Reference | None = None,
        original: Original | None = None,
    ) -> None:
        """`scored` says whether it has a Score. Without `original`, each unit is a paragraph."""
        self.texts = texts
        self.labels = labels
        self.scored = scored
        self.reference = reference
        self.original = original or Original(KIND_CODES["paragraph"] * len(labels), Markup())
        self.kinds = self.original.kinds

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the facts. What was worked out has hashes that hold in one process only."""
        return LabelledPage, (self.texts, self.labels, self.scored, self.reference, self.original)

    @cached_property
    def text(self) -> PageText:
        """Its units, ready to be aligned."""
        return PageText(self.texts, self.original.kinds)

    @cached_property
    def sizes(self) -> Ints:
        """Two rows: each unit's letters, and its content tokens."""
        return np.array(self.text.sizes, np.int64)

    @cached_property
    def wanted(self) -> Wanted:
        """Its wanted words."""
        return Wanted(self.reference.text if self.reference else None, self.texts, self.labels)


def count(page: LabelledPage, outputs: Sequence[Output], parts: Parts = Parts.ALL) -> list[Counted]:
    """Count each output against the page and its labels.

    Only these `parts` are counted, and nothing of the page is touched that they do not need.
    """
    with_units, with_kinds = Parts.UNITS in parts, Parts.KINDS in parts
    with_condition, with_tokens = Parts.CONDITION in parts, Parts.TOKENS in parts
    wanted = page.wanted if Parts.WORDS in parts and page.scored else None
    reference = page.reference if Parts.TEXTS in parts else None
    results, outcomes = [], []
    for output in outputs:
        text, format, outcome, inspection = output
        counts: dict[str, int] = {}
        found = None
        lacks_outcome = outcome is None and (with_units or with_kinds)
        if with_condition or lacks_outcome or format == MARKDOWN:
            found = _examine(page, output)
            text, outcome, inspection = found.text, found.outcome, found.inspection
            counts |= found.counts
        if with_tokens:
            plain = count_tokens(text)
            whole = count_tokens(output.text) if format == MARKDOWN else plain
            counts |= zip(TOKEN_COUNTS, (whole, plain), strict=True)
        if wanted:
            amounts = outcome.amounts if outcome else None
            counts |= zip(WORD_COUNTS, wanted.count(text, amounts, inspection), strict=True)
        if reference:
            counts |= reference.count(text)
        if outcome:
            outcomes.append(outcome)
        results.append(Counted(counts, found))
    if with_units or with_kinds:
        table = _per_unit(page.labels, page.sizes, outcomes)
    if with_units:
        for each, outcome, row in zip(results, outcomes, table.sum(axis=2).T.tolist(), strict=True):
            each.counts |= zip(UNIT_COUNTS, row, strict=True)
            each.counts |= {name: getattr(outcome, name) for name in OUTCOME_COUNTS}
    if with_kinds:
        is_of_kind = (codes(page.kinds)[:, None] == _ALL_KINDS).astype(np.float32)
        by_kind = table.astype(np.float32) @ is_of_kind
        for place, each in enumerate(results):
            each.by_kind = by_kind[:, place]
    return results


def is_measured(
    labels: str,
    clicked: str | None,
    kinds: str,
    kind_rules: Mapping[str, str],
    letters: Callable[[], Ints],
) -> bool:
    """Say whether a page without a reference text has labels enough to need no estimate.

    `letters` gives each unit's size, and is called only if that is needed.
    """
    if UNSCORED not in labels:
        return True
    if not (clicked or labels.strip(UNSCORED)):
        return False
    label, kind = codes(labels), codes(kinds)
    by_hand = codes(clicked or NOT_CLICKED * len(labels)) != ord(NOT_CLICKED)
    ruled = {KIND_CODES[name]: rule for name, rule in kind_rules.items()}
    # Files and selectors that name both kinds of text have left the rest out on purpose.
    automatic = codes("".join([*ruled, *_ASIDE_CODES, KIND_CODES[DATA]]))
    given = label[~by_hand & ~np.isin(kind, automatic)]
    if ord(ARTICLE) in given and ord(BOILERPLATE) in given:
        return True
    decided = by_hand | (label != ord(UNSCORED))
    # Many people leave the title without a label, as the study does.
    spare = [KIND_CODES["title"], *_ASIDE_CODES]
    spare += [code for code, rule in ruled.items() if rule == "unscored"]
    sizes = letters() * (decided | ~np.isin(kind, codes("".join(spare))))
    return bool(sizes @ decided >= _NEARLY_ALL * sizes.sum())


def codes(text: str) -> NDArray[np.uint8]:
    """Return a string of one-character codes, such as a page's labels, as an array."""
    return np.frombuffer(text.encode("ascii"), np.uint8)


def _examine(page: LabelledPage, output: Output) -> Examination:
    """Align and inspect an output. An empty one is known to keep nothing."""
    if output.text:
        return examine(page.text, page.original, output.text, output.format, output.outcome)
    return examine_nothing(page.original, output.format)


def _per_unit(labels: str, sizes: Ints, outcomes: Sequence[Outcome]) -> Ints:
    """Return what each unit adds to each count, in the shape (UNIT_COUNTS, outcomes, units)."""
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


def _publishers_words(text: str) -> Bag:
    r"""Return the hashes of the runs of `\w+`, in order. The expression itself is far slower."""
    portions = in_portions(text)
    return np.concatenate([hashes(blanked(portion, keep="_").split()) for portion in portions])


def _hashed_words(text: str) -> Bag:
    """Return WCXB's words, which are in lower case."""
    lower = (_publishers_words(portion.lower()) for portion in in_portions(text))
    return np.sort(np.concatenate(list(lower)))


def _hashed_shingles(text: str) -> Bag:
    """Return Zyte's shingles: each four words in a row, or all the words of a shorter text."""
    words = _publishers_words(text)
    width = min(4, len(words))
    shingles = words[: len(words) - width + 1]
    for place in range(1, width):
        shingles = shingles * _MULTIPLIER + words[place : place + len(shingles)]
    return np.sort(shingles)
