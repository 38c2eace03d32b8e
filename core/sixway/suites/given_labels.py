"""The labels that come with a page's files: marks, a labels file, a reference text or snippets."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from sixway.content.alignment import Letters, UnitIndex, align
from sixway.content.selectors import labels_from_marks
from sixway.inputs import DeclaredUnit, Document
from sixway.vocabulary import ARTICLE, BOILERPLATE, CHOICES, KEPT, KIND_CODES, LABEL_CODES, UNSCORED

NOT_CLICKED = "-"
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


def given_labels(document: Document, index: UnitIndex, kinds: str) -> Given:
    labels, fit = UNSCORED * len(kinds), None
    if document.reference is not None:
        alignment = align(index, document.reference)
        if size := len(alignment.letters.text):
            fit = 1 - alignment.stray_letters / size
        labels = "".join(ARTICLE if a in KEPT else BOILERPLATE for a in alignment.amounts)
    elif document.wanted or document.unwanted:
        labels = _from_snippets(index, document.wanted, document.unwanted)

    listed, kind_list, clicked = list(labels), list(kinds), [NOT_CLICKED] * len(kinds)
    matched = _match(document.declared, index.texts)
    for position, unit in matched.items():
        listed[position] = LABEL_CODES[unit.label]
        clicked[position] = CHOICES[unit.clicked] if unit.clicked else NOT_CLICKED
        kind_list[position] = KIND_CODES.get(unit.kind or "", kinds[position])
    labels = "".join(listed)
    if document.marked_html is not None:
        labels = overlay(labels, labels_from_marks(document.marked_html))
    return Given(
        labels,
        "".join(kind_list),
        "".join(clicked) if set(clicked) - {NOT_CLICKED} else None,
        fit,
        len(document.declared) - len(matched),
    )


def overlay(under: str, over: str | None, see_through: str = UNSCORED) -> str:
    if not over or len(over) != len(under):
        return under
    return "".join(a if b == see_through else b for a, b in zip(under, over, strict=True))


def _match(declared: Sequence[DeclaredUnit], texts: Sequence[str]) -> dict[int, DeclaredUnit]:
    """By text, and among equal texts in order, so that an edit to the page moves no label."""
    positions: dict[str, deque[int]] = defaultdict(deque)
    for position, text in enumerate(texts if declared else ()):
        positions[text].append(position)
    found = ((positions[" ".join(unit.text.split())], unit) for unit in declared)
    return {places.popleft(): unit for places, unit in found if places}


def _from_snippets(index: UnitIndex, wanted: Sequence[str], unwanted: Sequence[str]) -> str:
    """A snippet labels the units that it touches; one that occurs twice, only those it fills."""
    labels, page = [UNSCORED] * len(index.keys), index.letters.text
    for label, snippets in ((BOILERPLATE, unwanted), (ARTICLE, wanted)):
        for key in filter(None, (Letters(snippet).text for snippet in snippets)):
            start = page.find(key)
            if start >= 0 and page.find(key, start + 1) < 0:
                first = bisect_right(index.starts, start) - 1
                touched: Sequence[int] = range(first, bisect_left(index.starts, start + len(key)))
            else:
                touched = index.units_with.get(key, []) if label == BOILERPLATE else []
            for position in touched:
                labels[position] = label
    return "".join(labels)
