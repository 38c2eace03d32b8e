"""Work out an entry's labels from their sources, and carry labels from old units to new ones.

Labels, clicks and kinds are strings with one code for each unit. The *given* labels are those that
come with a page's files: marks, which win over a labels file, which wins over a reference text or
snippets. In the labels that count, clicks win over rules for kinds, those over selectors, and those
over the given labels.

`Places` finds where the texts of earlier units stand on a page, so that labels can follow them.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import accumulate
from typing import TypeVar

from sixway.content.alignment import Letters, UnitIndex, align
from sixway.content.blocks import ASIDES, DRAWING, FALLBACK, TEMPLATE
from sixway.content.selectors import labels_from_marks, labels_from_selectors
from sixway.content.shells import DATA
from sixway.inputs import Document, SuiteSettings
from sixway.store import digest
from sixway.store.entries import NewEntry
from sixway.store.suites import Suite
from sixway.vocabulary import (
    ARTICLE,
    BOILERPLATE,
    CHOICES,
    KEPT,
    KIND_CODES,
    LABEL_CODES,
    NOT_CLICKED,
    UNSCORED,
)

POOR_FIT = 0.8
"""Where less of a reference than this is on its page, the reference may be wrong."""

ASIDE_CODES = {KIND_CODES[kind] for kind in ASIDES}

_UNSEEN = {
    KIND_CODES[TEMPLATE]: BOILERPLATE,
    KIND_CODES[FALLBACK]: BOILERPLATE,
    KIND_CODES[DRAWING]: BOILERPLATE,
    KIND_CODES[DATA]: ARTICLE,
}
"""The usual label of each kind of unit that no reader sees."""
_NO_KIND = " "

_AnyEntry = TypeVar("_AnyEntry", bound=NewEntry)


@dataclass(frozen=True)
class Given:
    """What a page's files say about its units."""

    labels: str
    kinds: str
    clicked: str | None
    reference_fit: float | None
    unmatched: int
    """How many units of the labels file are not on the page."""


def given_labels(
    document: Document, index: UnitIndex, kinds: str, apart: Sequence[int] = ()
) -> Given:
    """Return what a document's files say about the units of its page."""
    labels, fit = UNSCORED * len(kinds), None
    if document.reference is not None:
        labels, fit = _from_reference(index, document.reference)
    elif document.wanted or document.unwanted:
        labels = _from_snippets(index, document.wanted, document.unwanted)

    declared = document.declared
    places = _places_of_declared(document, index, kinds)
    listed = places.labels("".join(LABEL_CODES[unit.label] for unit in declared), kinds)
    labels = "".join(listed.get(position, code) for position, code in enumerate(labels))
    listed_clicks = "".join(CHOICES.get(unit.clicked or "", NOT_CLICKED) for unit in declared)
    clicks = as_clicks(places.clicks(listed_clicks, kinds))
    corrected = list(kinds)
    for position in places.sources.keys() - places.parts(kinds):
        said = declared[places.sources[position][0]].kind
        corrected[position] = KIND_CODES.get(said or "", kinds[position])
    kinds = "".join(corrected)

    if document.marked_html is not None:
        labels = overlay(labels, labels_from_marks(document.marked_html, apart))
    if own := document.own_settings:
        labels, clicks = _under_own_settings(document.html, own, labels, kinds, clicks, apart)
    unmatched = set(range(len(declared))).difference(*places.sources.values())
    return Given(labels, kinds, clicks, fit, len(unmatched))


def given_hash(document: Document) -> str:
    """Return a hash of all that a document's files say about its labels."""
    declared = [astuple(unit) for unit in document.declared]
    sources = document.marked_html, declared, document.wanted, document.unwanted
    own = document.own_settings
    if own and (own.selectors or own.kind_rules):
        return digest(document.reference, sources, own.selectors, own.kind_rules)
    return digest(document.reference, sources)


def compose(entry: NewEntry, kind_rules: Mapping[str, str], with_clicks: bool = True) -> str:
    """Return the labels that count: the given ones, under selectors, rules and clicks."""
    labels = overlay(entry.given, entry.selected)
    labels = _with_unseen(labels, entry)
    # A rule alone must not make an unlabelled page look labelled.
    if kind_rules and (is_labelled(labels) or is_labelled(entry.clicked)):
        labels = ruled(labels, entry.kinds, kind_rules)
    return overlay(labels, entry.clicked, NOT_CLICKED) if with_clicks else labels


def composed(entry: _AnyEntry, suite: Suite) -> _AnyEntry:
    """Return the entry with the labels that now count."""
    labels = compose(entry, suite.kind_rules)
    return entry if labels == entry.labels else replace(entry, labels=labels)


def ruled(labels: str, kinds: str, kind_rules: Mapping[str, str]) -> str:
    """Return the labels with each unit of a kind that has a rule labelled by that rule."""
    rules = {KIND_CODES[kind]: CHOICES[rule] for kind, rule in kind_rules.items()}
    return "".join(rules.get(kind, label) for kind, label in zip(kinds, labels, strict=True))


def overlay(under: str, over: str | None, see_through: str = UNSCORED) -> str:
    """Return the codes of `over`, and those of `under` wherever `over` has `see_through`."""
    if not over or len(over) != len(under):
        return under
    both = zip(under, over, strict=True)
    return "".join(lower if upper == see_through else upper for lower, upper in both)


def as_clicks(codes: Sequence[str]) -> str | None:
    """Return the codes as an entry stores its clicks, which is None if no unit is clicked."""
    return "".join(codes) if set(codes) - {NOT_CLICKED} else None


def is_labelled(labels: str | None) -> bool:
    """Return whether any of these labels or clicks says article or boilerplate."""
    return bool(labels and labels.strip(UNSCORED + NOT_CLICKED))


def has_any_labels(entry: NewEntry) -> bool:
    """Return whether an entry has a label, a click, a reference text or snippets."""
    return bool(is_labelled(entry.labels) or entry.clicked or entry.reference_id)


def count_clicks(clicks: str | None) -> int:
    """Return how many units are clicked."""
    return len(clicks) - clicks.count(NOT_CLICKED) if clicks else 0


@dataclass(frozen=True)
class Places:
    """Where the texts of some earlier units stand among a page's units."""

    sources: dict[int, list[int]]
    """For each unit that has an earlier one's text, which those are. The largest share is first."""

    @classmethod
    def by_text(cls, earlier: Sequence[str], texts: Sequence[str]) -> "Places":
        """Match the units of a page that has changed, where only the very same text counts."""
        return cls({new: [old] for new, old in _pair_equal(earlier, texts).items()})

    @classmethod
    def by_letters(
        cls, earlier: Sequence[str], earlier_kinds: str, index: UnitIndex, kinds: str, whole: bool
    ) -> "Places":
        """Match the units of another cut, where a unit may be respaced, split or joined.

        With `whole`, the page may also have changed, so all of a unit's letters must be found.
        """
        texts = index.texts
        old = list(zip(earlier, earlier_kinds, strict=True))
        new = list(zip(texts, kinds, strict=True))
        before, now = Counter(old), Counter(new)
        # Where a text has gained or lost a twin, only its neighbours can tell which one it was.
        pairs = _pair_equal(old, new).items()
        sources = {unit: [was] for unit, was in pairs if before[old[was]] == now[old[was]]}
        if left := set(range(len(old))).difference(*sources.values()):
            for unit, was in _overlapping(earlier, index, whole):
                if was in left and left.issuperset(sources.get(unit, ())):
                    sources.setdefault(unit, []).append(was)
        # What is still left is paired by its text alone, whatever its kind.
        olds = sorted(left.difference(*sources.values()))
        news = [unit for unit in range(len(new)) if unit not in sources] if olds else []
        rest = _pair_equal([earlier[was] for was in olds], [texts[unit] for unit in news])
        return cls(sources | {news[unit]: [olds[was]] for unit, was in rest.items()})

    def carried(self, codes: str) -> dict[int, str]:
        """Return the earlier units' codes by their new positions."""
        return {unit: codes[sources[0]] for unit, sources in self.sources.items()}

    def parts(self, kinds: str) -> set[int]:
        """Return the line numbers, readings and the like that were cut out of an earlier unit.

        To call a block article is to speak of what a reader sees there, and so not of these.
        """
        blocks = {olds[0] for unit, olds in self.sources.items() if kinds[unit] not in ASIDE_CODES}
        return {
            unit
            for unit, olds in self.sources.items()
            if kinds[unit] in ASIDE_CODES and olds[0] in blocks
        }

    def labels(self, labels: str, kinds: str) -> dict[int, str]:
        """Return the carried labels, with an article block's parts labelled as by a mark."""
        found = self.carried(labels)
        other = BOILERPLATE if BOILERPLATE in labels else UNSCORED
        return found | {unit: other for unit in self.parts(kinds) if found[unit] == ARTICLE}

    def clicks(self, clicks: str, kinds: str) -> str:
        """Return the carried clicks. An article block's parts are left for a person."""
        found = self.carried(clicks)
        parts = self.parts(kinds)
        kept = {unit: code for unit, code in found.items() if unit not in parts or code != ARTICLE}
        return "".join(kept.get(unit, NOT_CLICKED) for unit in range(len(kinds)))

    def lost(self, codes: str, blank: str) -> int:
        """Return how many of the codes, other than blanks, no unit with their text now has."""
        kept: set[int] = set()
        for olds in self.sources.values():
            kept.update(old for old in olds if codes[old] == codes[olds[0]])
        return sum(code != blank and old not in kept for old, code in enumerate(codes))


def _from_reference(index: UnitIndex, reference: str) -> tuple[str, float | None]:
    """Return the labels that a reference text gives, and the share of it that is on the page."""
    alignment = align(index, reference)
    labels = "".join(ARTICLE if amount in KEPT else BOILERPLATE for amount in alignment.amounts)
    size = len(alignment.letters.text)
    return labels, 1 - alignment.stray_letters / size if size else None


def _from_snippets(index: UnitIndex, wanted: Sequence[str], unwanted: Sequence[str]) -> str:
    """Label the units that each snippet touches; if it occurs twice, only those it fills."""
    labels = [UNSCORED] * len(index.keys)
    page = "".join(index.keys)
    starts = [0, *accumulate(map(len, index.keys))][:-1]
    for label, snippets in ((BOILERPLATE, unwanted), (ARTICLE, wanted)):
        for key in filter(None, (Letters(snippet).text for snippet in snippets)):
            start = page.find(key)
            if start >= 0 and page.find(key, start + 1) < 0:
                first = bisect_right(starts, start) - 1
                touched: Sequence[int] = range(first, bisect_left(starts, start + len(key)))
            else:
                touched = [n for n, own in enumerate(index.keys) if own == key and label != ARTICLE]
            for position in touched:
                labels[position] = label
    return "".join(labels)


def _places_of_declared(document: Document, index: UnitIndex, kinds: str) -> Places:
    """Find a labels file's units on the page, which may have been cut in another way then."""
    if not document.declared:
        return Places({})
    texts = [" ".join(unit.text.split()) for unit in document.declared]
    theirs = "".join(KIND_CODES.get(unit.kind or "", _NO_KIND) for unit in document.declared)
    if _NO_KIND in theirs:  # Kinds are compared only where the file gives them all.
        theirs, kinds = _NO_KIND * len(theirs), _NO_KIND * len(kinds)
    return Places.by_letters(texts, theirs, index, kinds, whole=True)


def _under_own_settings(
    html: str, own: SuiteSettings, labels: str, kinds: str, clicks: str | None, apart: Sequence[int]
) -> tuple[str, str | None]:
    """Return the labels and clicks that stand in for an export's selectors and rules."""
    if own.selectors:
        labels = overlay(labels, labels_from_selectors(html, own.selectors, apart))
    if not (is_labelled(labels) or is_labelled(clicks)):
        return labels, clicks
    # Only a click can say that a unit is unscored on purpose.
    by_rule = ruled(NOT_CLICKED * len(kinds), kinds, own.kind_rules)
    left_out = "".join(code if code == UNSCORED else NOT_CLICKED for code in by_rule)
    return overlay(labels, by_rule, NOT_CLICKED), as_clicks(overlay(left_out, clicks, NOT_CLICKED))


def _with_unseen(labels: str, entry: NewEntry) -> str:
    """Give the units that no reader sees their usual label, on a mostly labelled page."""
    if UNSCORED not in labels or _UNSEEN.keys().isdisjoint(entry.kinds):
        return labels
    clicked = zip(overlay(labels, entry.clicked, NOT_CLICKED), entry.kinds, strict=True)
    seen = [label for label, kind in clicked if kind not in _UNSEEN]
    if BOILERPLATE not in seen or 2 * seen.count(UNSCORED) >= len(seen):
        return labels
    return overlay("".join(_UNSEEN.get(kind, UNSCORED) for kind in entry.kinds), labels)


def _pair_equal(known: Sequence[Hashable], texts: Sequence[Hashable]) -> dict[int, int]:
    """Return, for each of the texts that is known, its place there. Twins pair in order."""
    positions: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, text in enumerate(texts if known else ()):
        positions[text].append(position)
    pairs = {}
    for source, text in enumerate(known):
        if free := positions.get(text):
            pairs[free.popleft()] = source
    return pairs


def _overlapping(
    earlier: Sequence[str], index: UnitIndex, whole: bool
) -> Iterator[tuple[int, int]]:
    """Yield each unit with an earlier one where they share half of either, largest first."""
    found = align(index, "\n".join(text.replace("\n", " ") for text in earlier))
    starts = [*found.letters.line_starts, len(found.letters.text)]
    shared: Counter[tuple[int, int]] = Counter()
    placed: Counter[int] = Counter()
    for claim in found.claims:
        if claim.unit is None:
            continue
        for start, end in claim.spans:
            while start < end:
                old = bisect_right(starts, start) - 1
                size = min(end, starts[old + 1]) - start
                shared[claim.unit, old] += size
                placed[old] += size
                start += size
    for (unit, old), size in shared.most_common():
        old_size = starts[old + 1] - starts[old]
        if whole and placed[old] < old_size:
            continue
        if 2 * size >= min(old_size, len(index.keys[unit])):
            yield unit, old
