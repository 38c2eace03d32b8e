"""The labels that come with a page's files: marks, a labels file, a reference text or snippets.

The labels that count. Clicks win over kind rules, those over selectors, those over files.

Where the texts of some earlier units stand among a page's units, so that labels can follow.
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

_E = TypeVar("_E", bound=NewEntry)
_UNSEEN = {KIND_CODES[kind]: BOILERPLATE for kind in (TEMPLATE, FALLBACK, DRAWING)}

ASIDE_CODES = {KIND_CODES[kind] for kind in ASIDES}


@dataclass(frozen=True)
class Given:
    labels: str
    kinds: str
    clicked: str | None
    reference_fit: float | None
    unmatched: int
    """How many units of the labels file are not on the page."""


def given_labels(
    document: Document, index: UnitIndex, kinds: str, apart: Sequence[int] = ()
) -> Given:
    labels, fit = UNSCORED * len(kinds), None
    if document.reference is not None:
        alignment = align(index, document.reference)
        if size := len(alignment.letters.text):
            fit = 1 - alignment.stray_letters / size
        labels = "".join(ARTICLE if a in KEPT else BOILERPLATE for a in alignment.amounts)
    elif document.wanted or document.unwanted:
        labels = _from_snippets(index, document.wanted, document.unwanted)

    places, declared = _places_of_declared(document, index, kinds), document.declared
    listed = places.labels("".join(LABEL_CODES[unit.label] for unit in declared), kinds)
    labels = "".join(listed.get(position, code) for position, code in enumerate(labels))
    clicked = places.clicks(
        "".join(CHOICES.get(u.clicked or "", NOT_CLICKED) for u in declared), kinds
    )
    kind_list = list(kinds)
    for position in places.sources.keys() - places.parts(kinds):
        said = declared[places.sources[position][0]].kind
        kind_list[position] = KIND_CODES.get(said or "", kinds[position])
    if document.marked_html is not None:
        labels = overlay(labels, labels_from_marks(document.marked_html, apart))
    kinds, clicks = "".join(kind_list), as_clicks(clicked)
    if own := document.own_settings:
        labels, clicks = _under_own_settings(document.html, own, labels, kinds, clicks, apart)
    unmatched = set(range(len(document.declared))).difference(*places.sources.values())
    return Given(labels, kinds, clicks, fit, len(unmatched))


def given_hash(document: Document) -> str:
    """Of all that its files say about its labels."""
    d, own = document, document.own_settings
    sources = d.marked_html, [astuple(unit) for unit in d.declared], d.wanted, d.unwanted
    settings = [own.selectors, own.kind_rules] if own else []
    return digest(d.reference, sources, *(settings if any(settings) else ()))


def as_clicks(codes: Sequence[str]) -> str | None:
    return "".join(codes) if set(codes) - {NOT_CLICKED} else None


def is_labelled(labels: str | None) -> bool:
    return bool(labels and labels.strip(UNSCORED + NOT_CLICKED))


def ruled(labels: str, kinds: str, kind_rules: Mapping[str, str]) -> str:
    rules = {KIND_CODES[kind]: CHOICES[rule] for kind, rule in kind_rules.items()}
    return "".join(rules.get(kind, label) for kind, label in zip(kinds, labels, strict=True))


def overlay(under: str, over: str | None, see_through: str = UNSCORED) -> str:
    if not over or len(over) != len(under):
        return under
    return "".join(a if b == see_through else b for a, b in zip(under, over, strict=True))


@dataclass(frozen=True)
class Places:
    sources: dict[int, list[int]]
    """For each unit that has an earlier one's text, which those are. The largest share is first."""

    @classmethod
    def by_text(cls, earlier: Sequence[str], texts: Sequence[str]) -> "Places":
        """For a page that has changed: only the very same text is the same unit."""
        return cls({new: [old] for new, old in _match(earlier, texts).items()})

    @classmethod
    def by_letters(
        cls, earlier: Sequence[str], earlier_kinds: str, index: UnitIndex, kinds: str, whole: bool
    ) -> "Places":
        """For a page that is cut in another way, where a unit may be respaced, split or joined.

        With `whole`, the page may also have changed, so all of a unit's letters must be found.
        """
        texts = index.texts
        old = list(zip(earlier, earlier_kinds, strict=True))
        new = list(zip(texts, kinds, strict=True))
        before, now = Counter(old), Counter(new)
        # Where a text has gained or lost a twin, only its neighbours can tell which one it was.
        sources = {n: [o] for n, o in _match(old, new).items() if before[old[o]] == now[old[o]]}
        if left := set(range(len(old))).difference(*sources.values()):
            for unit, was in _aligned(earlier, index, whole):
                if was in left and left.issuperset(sources.get(unit, ())):
                    sources.setdefault(unit, []).append(was)
        olds = sorted(left.difference(*sources.values()))
        news = [unit for unit in range(len(new)) if unit not in sources] if olds else []
        rest = _match([earlier[o] for o in olds], [texts[n] for n in news])
        return cls(sources | {news[n]: [olds[o]] for n, o in rest.items()})

    def carried(self, codes: str) -> dict[int, str]:
        """The earlier units' codes by their new positions."""
        return {unit: codes[sources[0]] for unit, sources in self.sources.items()}

    def parts(self, kinds: str) -> set[int]:
        """The line numbers, readings and the like that have been taken out of an earlier unit.

        To call a block article is to speak of what a reader sees there, and so not of these.
        """
        blocks = {olds[0] for unit, olds in self.sources.items() if kinds[unit] not in ASIDE_CODES}
        return {
            unit
            for unit, olds in self.sources.items()
            if kinds[unit] in ASIDE_CODES and olds[0] in blocks
        }

    def labels(self, labels: str, kinds: str) -> dict[int, str]:
        """Like `carried`, with an article block's parts labelled as a mark would label them."""
        found, other = self.carried(labels), BOILERPLATE if BOILERPLATE in labels else UNSCORED
        return found | {unit: other for unit in self.parts(kinds) if found[unit] == ARTICLE}

    def clicks(self, clicks: str, kinds: str) -> str:
        """An article block's parts are left for a person to decide."""
        found, parts = self.carried(clicks), self.parts(kinds)
        kept = {unit: code for unit, code in found.items() if unit not in parts or code != ARTICLE}
        return "".join(kept.get(unit, NOT_CLICKED) for unit in range(len(kinds)))

    def lost(self, codes: str, blank: str) -> int:
        """How many of the codes, other than blanks, no unit with their text now has."""
        kept = {
            old for olds in self.sources.values() for old in olds if codes[old] == codes[olds[0]]
        }
        return sum(code != blank and old not in kept for old, code in enumerate(codes))


def _places_of_declared(document: Document, index: UnitIndex, kinds: str) -> Places:
    """A labels file may have been written when Sixway cut the page in another way."""
    if not document.declared:
        return Places({})
    texts = [" ".join(unit.text.split()) for unit in document.declared]
    theirs = "".join(KIND_CODES.get(unit.kind or "", " ") for unit in document.declared)
    if " " in theirs:
        theirs, kinds = " " * len(theirs), " " * len(kinds)
    return Places.by_letters(texts, theirs, index, kinds, whole=True)


def _under_own_settings(
    html: str, own: SuiteSettings, labels: str, kinds: str, clicks: str | None, apart: Sequence[int]
) -> tuple[str, str | None]:
    """The labels and clicks that give a page, without its suite's settings, what those gave it."""
    if own.selectors:
        labels = overlay(labels, labels_from_selectors(html, own.selectors, apart))
    if not (is_labelled(labels) or is_labelled(clicks)):
        return labels, clicks
    # Only a click can say that a unit is unscored on purpose.
    by_rule = ruled(NOT_CLICKED * len(kinds), kinds, own.kind_rules)
    left_out = "".join(code if code == UNSCORED else NOT_CLICKED for code in by_rule)
    return overlay(labels, by_rule, NOT_CLICKED), as_clicks(overlay(left_out, clicks, NOT_CLICKED))


def _from_snippets(index: UnitIndex, wanted: Sequence[str], unwanted: Sequence[str]) -> str:
    """A snippet labels the units that it touches; one that occurs twice, only those it fills."""
    labels, page = [UNSCORED] * len(index.keys), "".join(index.keys)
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


_UNSEEN[KIND_CODES[DATA]] = ARTICLE


def compose(entry: NewEntry, kind_rules: Mapping[str, str], with_clicks: bool = True) -> str:
    labels = overlay(entry.given, entry.selected)
    labels = _with_unseen(labels, entry)
    # A rule alone must not make an unlabelled page look labelled.
    if kind_rules and (is_labelled(labels) or is_labelled(entry.clicked)):
        labels = ruled(labels, entry.kinds, kind_rules)
    return overlay(labels, entry.clicked, NOT_CLICKED) if with_clicks else labels


def _with_unseen(labels: str, entry: NewEntry) -> str:
    """On a page that is mostly labelled, blocks that no reader sees need no label of their own."""
    if UNSCORED not in labels or _UNSEEN.keys().isdisjoint(entry.kinds):
        return labels
    clicked = zip(overlay(labels, entry.clicked, NOT_CLICKED), entry.kinds, strict=True)
    seen = [label for label, kind in clicked if kind not in _UNSEEN]
    if BOILERPLATE not in seen or 2 * seen.count(UNSCORED) >= len(seen):
        return labels
    return overlay("".join(_UNSEEN.get(kind, UNSCORED) for kind in entry.kinds), labels)


def composed(entry: _E, suite: Suite) -> _E:
    """The entry with the labels that now count."""
    labels = compose(entry, suite.kind_rules)
    return entry if labels == entry.labels else replace(entry, labels=labels)


def _match(known: Sequence[Hashable], texts: Sequence[Hashable]) -> dict[int, int]:
    """For each of the texts that is known, its place there. Equal texts are paired in order."""
    positions: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, text in enumerate(texts if known else ()):
        positions[text].append(position)
    found = ((positions[text], source) for source, text in enumerate(known))
    return {places.popleft(): source for places, source in found if places}


def _aligned(earlier: Sequence[str], index: UnitIndex, whole: bool) -> Iterator[tuple[int, int]]:
    """Each unit with an earlier one, where they share half of either. The largest share first."""
    found = align(index, "\n".join(text.replace("\n", " ") for text in earlier))
    starts = [*found.letters.line_starts, len(found.letters.text)]
    shared, placed = Counter[tuple[int, int]](), Counter[int]()
    for claim in found.claims:
        for start, end in claim.spans if claim.unit is not None else ():
            while start < end:
                old = bisect_right(starts, start) - 1
                size = min(end, starts[old + 1]) - start
                shared[claim.unit or 0, old] += size
                placed[old] += size
                start += size
    for (unit, old), size in shared.most_common():
        old_size = starts[old + 1] - starts[old]
        if 2 * size >= min(old_size, len(index.keys[unit])) and placed[old] >= whole * old_size:
            yield unit, old
