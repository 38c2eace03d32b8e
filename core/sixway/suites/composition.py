"""The labels that count. Clicks win over kind rules, those over selectors, those over files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from sixway.store.entries import NewEntry
from sixway.store.suites import Suite
from sixway.suites.given_labels import is_labelled, overlay, ruled
from sixway.vocabulary import NOT_CLICKED

_E = TypeVar("_E", bound=NewEntry)


def compose(entry: NewEntry, kind_rules: Mapping[str, str], with_clicks: bool = True) -> str:
    labels = overlay(entry.given, entry.selected)
    # A rule alone must not make an unlabelled page look labelled.
    if kind_rules and (is_labelled(labels) or is_labelled(entry.clicked)):
        labels = ruled(labels, entry.kinds, kind_rules)
    return overlay(labels, entry.clicked, NOT_CLICKED) if with_clicks else labels


def composed(entry: _E, suite: Suite) -> _E:
    """The entry with the labels that now count."""
    labels = compose(entry, suite.kind_rules)
    return entry if labels == entry.labels else replace(entry, labels=labels)
