"""The labels that count. Clicks win over kind rules, those over selectors, those over files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from sixway.content.data_article import DATA
from sixway.content.parts import DRAWING, FALLBACK, TEMPLATE
from sixway.store.entries import NewEntry
from sixway.store.suites import Suite
from sixway.suites.given_labels import is_labelled, overlay, ruled
from sixway.vocabulary import ARTICLE, BOILERPLATE, KIND_CODES, NOT_CLICKED, UNSCORED

_E = TypeVar("_E", bound=NewEntry)
_UNSEEN = {KIND_CODES[kind]: BOILERPLATE for kind in (TEMPLATE, FALLBACK, DRAWING)}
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
