"""A stored page as a document again, with its labels in the form that a labels file has."""

from collections.abc import Iterator
from typing import Any, cast

from sixway.inputs import DeclaredUnit, Document
from sixway.scoring.text_counts import Reference
from sixway.store import Store
from sixway.store.entries import Connection, Entry
from sixway.store.pages import html_of, reference_of, unit_texts
from sixway.store.suites import suite_entries
from sixway.suites.given_labels import is_labelled
from sixway.vocabulary import CHOICES, KINDS, LABELS, NOT_CLICKED

_CHOICE_WORDS = {code: word for word, code in CHOICES.items()}


def documents(store: Store, suite_id: int) -> Iterator[Document]:
    for entry in suite_entries(store, suite_id):
        with store.read() as db:
            document = document_of(db, entry)
        yield document


def document_of(db: Connection, entry: Entry) -> Document:
    texts = unit_texts(db, entry.page_id)
    reference = reference_of(db, entry.reference_id) or Reference(None)
    clicks = entry.clicked or NOT_CLICKED * len(texts)
    declared = tuple(
        DeclaredUnit(text, LABELS[given], KINDS[kind], _CHOICE_WORDS.get(click))
        for text, given, click, kind in zip(texts, entry.given, clicks, entry.kinds, strict=True)
    )
    return Document(
        name=entry.name,
        html=html_of(db, entry.page_id),
        declared=declared if is_labelled(entry.given) or entry.clicked else (),
        reference=reference.text,
        wanted=reference.wanted,
        unwanted=reference.unwanted,
        fields={name: value for name, value in (entry.fields or {}).items() if value},
        url=entry.url,
        page_type=entry.page_type,
        family=entry.family,
        shape=entry.shape,
        note=entry.note,
        corpus=cast(Any, entry.corpus),
    )
