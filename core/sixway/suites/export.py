"""A suite as documents again: to copy it, or to write it as a zip that imports back whole."""

from collections.abc import Iterator
from typing import BinaryIO

from sixway.inputs import DeclaredUnit, Document, SuiteSettings, write_suite
from sixway.scoring.text_counts import Reference
from sixway.store import Store
from sixway.store.pages import html_of, reference_of, unit_texts
from sixway.store.suites import Suite, create_suite, get_suite, suite_entries
from sixway.suites.given_labels import NOT_CLICKED
from sixway.suites.importer import add_pages
from sixway.suites.labels import is_labelled
from sixway.vocabulary import CHOICES, KINDS, LABELS

_CHOICE_WORDS = {code: word for word, code in CHOICES.items()}


def documents(store: Store, suite_id: int) -> Iterator[Document]:
    for entry in suite_entries(store, suite_id):
        with store.read() as db:
            html, texts = html_of(db, entry.page_id), unit_texts(db, entry.page_id)
            reference = reference_of(db, entry.reference_id) or Reference(None)
        clicks = entry.clicked or NOT_CLICKED * len(texts)
        declared = tuple(
            DeclaredUnit(text, LABELS[given], KINDS[kind], _CHOICE_WORDS.get(click))
            for text, given, click, kind in zip(
                texts, entry.given, clicks, entry.kinds, strict=True
            )
        )
        yield Document(
            name=entry.name,
            html=html,
            declared=declared if is_labelled(entry.given) or entry.clicked else (),
            reference=reference.text,
            wanted=reference.wanted,
            unwanted=reference.unwanted,
            url=entry.url,
            page_type=entry.page_type,
            family=entry.family,
            shape=entry.shape,
            note=entry.note,
            corpus=entry.corpus,
        )


def export_suite(store: Store, suite_id: int, file: BinaryIO) -> None:
    write_suite(file, _settings(get_suite(store, suite_id)), documents(store, suite_id))


def copy_suite(store: Store, suite_id: int) -> Suite:
    original = get_suite(store, suite_id)
    copy = create_suite(store, f"{original.name} copy")
    add_pages(store, copy.id, [_settings(original)])
    add_pages(store, copy.id, documents(store, suite_id))
    return copy


def _settings(suite: Suite) -> SuiteSettings:
    return SuiteSettings(suite.name, suite.selectors, suite.kind_rules)
