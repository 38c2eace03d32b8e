"""The labels that come with a page's files: marks, a labels file, a reference text or snippets."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import accumulate

from sixway.content.alignment import Letters, UnitIndex, align
from sixway.content.selectors import labels_from_marks, labels_from_selectors
from sixway.inputs import Document, SuiteSettings
from sixway.store import digest
from sixway.suites.places import Places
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
